"""Install this copy of the repository into `.runtime`, unless that is up to date.

The launcher runs this with the computer's own Python, so it can use only the standard library.
"""

import hashlib
import sqlite3
import subprocess
import sys
import tempfile
import venv
from contextlib import closing
from pathlib import Path

_SOURCES = ("pbp", "engine", "templates")
_LONGEST_WAIT_SECONDS = 3600
_SETTING_UP = """\
準備をしています。数分かかります。この間だけインターネットが必要です。
준비하고 있습니다. 몇 분 걸립니다. 그동안에만 인터넷이 필요합니다.
Setting up. This takes a few minutes, and needs the internet.
"""
_FAILED = """
準備に失敗しました。インターネット接続とディスクの空きを確かめ、開いている pbp があれば閉じて、
もう一度 open-pbp を開いてください。詳しい原因は上に出ています。
준비하지 못했습니다. 인터넷 연결과 디스크 여유 공간을 확인하고, 열려 있는 pbp가 있으면 닫은 뒤
open-pbp를 다시 열어 주세요. 자세한 원인은 위에 있습니다.
Setting up failed. Check the connection and the free disk space, close pbp if it is open, and open
open-pbp again. The cause is shown above.
"""


def fingerprint(root: Path) -> str:
    """Give a digest that changes when pbp is upgraded or moved, or Python is."""
    digest = hashlib.sha256(f"{sys.executable} {sys.version} {root}".encode())
    sources = (path for folder in _SOURCES for path in (root / folder).rglob("*"))
    for path in sorted([root / "pyproject.toml", *sources]):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def set_up(root: Path) -> None:
    runtime, wanted = root / ".runtime", fingerprint(root)
    finished = runtime / "finished"
    if finished.exists() and finished.read_text("ascii") == wanted:
        return
    print(_SETTING_UP, flush=True)
    if runtime.exists():
        with tempfile.TemporaryDirectory(dir=root) as old:
            runtime.rename(Path(old, "runtime"))  # Windows refuses while a pbp runs from it
    venv.create(runtime, with_pip=True)
    python = runtime / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    install = ["-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([python, *install, root], check=True)
    finished.write_text(wanted, "ascii")


def main() -> int:
    root = Path(__file__).absolute().parent.parent
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        # A second double-click waits here. SQLite has the standard library's only portable lock.
        with closing(sqlite3.connect(root / ".runtime.lock", _LONGEST_WAIT_SECONDS)) as lock:
            lock.execute("begin exclusive")
            set_up(root)
    except (OSError, sqlite3.Error, subprocess.CalledProcessError) as error:
        print(error, _FAILED)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
