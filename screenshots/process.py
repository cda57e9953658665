"""A `pbp run` of this checkout, in a folder that is thrown away afterwards."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

ROOT = Path(__file__).parents[1]


@contextmanager
def running_pbp() -> Iterator[str]:
    """Start `pbp run`, and give the link that signs a browser in to its console."""
    sources = os.pathsep.join([str(ROOT), str(ROOT / "engine")])
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-m", "pbp", "run", "--no-browser"],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": sources},
            stdout=subprocess.PIPE,
        ) as process,
    ):
        try:
            assert process.stdout is not None
            link = re.search(rb"http\S+token=\w+", process.stdout.readline())
            if link is None:
                raise RuntimeError("pbp run printed no link to its console")
            # A pipe that nobody reads would fill up and stop pbp.
            Thread(target=process.stdout.read, daemon=True).start()
            yield link[0].decode()
        finally:
            process.terminate()
