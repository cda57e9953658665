@echo off
rem Double-click this file to open pbp's console. See docs/operating.md.
setlocal

rem The portable zip has its own Python. A copy of the repository sets one up.
set "python=%~dp0python\python.exe"
if exist "%python%" goto start
if not exist "%~dp0windows\set_up.py" goto not_unpacked
set "python=%~dp0.runtime\Scripts\python.exe"

rem Windows has a python.exe that only opens its Store, so each candidate has to answer.
set "finder=py -3"
py -3 -c "import tomllib" >nul 2>nul
if "%errorlevel%"=="0" goto set_up
set "finder=python"
python -c "import tomllib" >nul 2>nul
if "%errorlevel%"=="0" goto set_up
chcp 65001 >nul
type "%~dp0windows\no-python.txt"
goto failed

:set_up
%finder% -I "%~dp0windows\set_up.py"
if not "%errorlevel%"=="0" goto failed

:start
if "%~1"=="" goto usual_folder
rem A folder that is dropped on this file comes as a whole path.
if not "%~1"=="%~f1" goto command
if not exist "%~1\*" goto command
"%python%" -I -m pbp open --config "%~1\scheduler.toml"
goto stopped

:command
rem Typed in this folder, a command works on the same campaigns as a double-click.
if /i not "%cd%\"=="%~dp0" goto here
if exist "%~dp0state\*.db" goto here
if not exist "%USERPROFILE%\pbp-data" mkdir "%USERPROFILE%\pbp-data"
cd /d "%USERPROFILE%\pbp-data"

:here
"%python%" -I -m pbp %*
exit /b %errorlevel%

:usual_folder
rem Campaigns that "pbp run" has begun in this folder must not seem to have vanished.
if exist "%~dp0state\*.db" goto this_folder
"%python%" -I -m pbp open
goto stopped

:this_folder
"%python%" -I -m pbp open --config "%~dp0scheduler.toml"

:stopped
if "%errorlevel%"=="0" exit /b 0

:failed
pause
exit /b 1

rem Explorer has run this file from inside the zip, so no other file is there to hold these words.
:not_unpacked
chcp 65001 >nul
echo zip を右クリックして「すべて展開」を選び、展開先の open-pbp を開いてください (ja)
echo zip 파일을 오른쪽 클릭해 「압축 풀기」를 고른 뒤, 풀린 폴더의 open-pbp를 열어 주세요 (ko)
echo Right-click the zip, choose "Extract All", and open open-pbp in the new folder (en)
goto failed
