"""This checkout and release 0.1.0, so that one run can measure both."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
RELEASE = "6bea1c0"


class Tree(NamedTuple):
    root: Path

    def python(self, *arguments: object, cwd: Path) -> str:
        """Run Python with this tree's `pbp` and `benchmarks`, and give what it printed."""
        paths = os.pathsep.join([str(self.root), str(self.root / "engine")])
        # Without stored bytecode, every start would compile the whole tree.
        variables = os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-P", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8", check=False
        )
        if done.returncode:
            raise SystemExit(done.stderr or done.stdout)
        return done.stdout

    def pbp(self, *arguments: object, cwd: Path) -> str:
        return self.python("-m", "pbp", *arguments, cwd=cwd)


def both_trees(folder: Path) -> tuple[Tree, Tree]:
    """Give this checkout, and the release as git has it."""
    packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as files:
        files.extractall(folder / "release", filter="data")
    return Tree(ROOT), Tree(folder / "release")
