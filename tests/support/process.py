"""The real command, in a process of its own."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
ENVIRONMENT = os.environ | {
    "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "engine")]),
    "PBP_LANGUAGE": "en",
    "PYTHONDONTWRITEBYTECODE": "",  # or each of some hundred processes compiles all of pbp anew
}
COMMAND = [sys.executable, "-m", "pbp"]
NO_BROWSER = "cmd /c rem %s" if sys.platform == "win32" else "true"


def pbp(*arguments, cwd=None, **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=ENVIRONMENT | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
        check=False,
    )


async def pbp_async(*arguments, cwd=None, **variables):
    return await asyncio.to_thread(pbp, *arguments, cwd=cwd, **variables)


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@asynccontextmanager
async def background(*arguments, cwd, **variables):
    process = await asyncio.create_subprocess_exec(
        *COMMAND, *arguments, cwd=cwd, env=ENVIRONMENT | variables, stdout=asyncio.subprocess.PIPE
    )
    try:
        async with asyncio.timeout(180):
            yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
