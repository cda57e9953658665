"""Build the portable zip: the launcher, a Python for Windows with pbp in it, and every licence.

It runs on any system, and needs micromamba and the `portable` extra. See docs/operating.md.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from windows.manual import write_manual

ROOT = Path(__file__).absolute().parent.parent
PYTHON = "3.11"
"""Later versions crash on importing aiohttp under Wine 8, where the zip is tested."""

# Windows 10 has the C runtime itself, and nothing in the zip draws a window or installs anything.
_UNUSED_PACKAGES = {
    "ca-certificates", "packaging", "pip", "setuptools", "tk", "tzdata", "ucrt", "vcomp14", "wheel",
}  # fmt: skip
_UNUSED_PARTS = {
    "__pycache__", "_tkinter.pyd", "ensurepip", "idlelib", "lib2to3", "site-packages", "test",
    "tkinter", "turtledemo", "venv",
}  # fmt: skip
_PUBLIC_DOMAIN = {"blessing"}
"""This is SQLite's dedication, which comes with no text to pass on."""


class Part(NamedTuple):
    """A part is one package in the zip."""

    name: str
    version: str
    licence: str
    texts: list[Path]


def _place_of(file: PurePosixPath) -> PurePosixPath | None:
    """Give a conda package's file its place in the zip's Python, or None if it is not needed."""
    if _UNUSED_PARTS.intersection(file.parts) or file.suffix == ".pdb":
        return None
    if file.suffix == ".dll" or file.name == "python.exe":
        return PurePosixPath(file.name)  # Windows looks for a library beside the program
    return file if file.parts[0] in ("DLLs", "Lib") else None


def add_python(python: Path, scratch: Path) -> Iterator[Part]:
    prefix = scratch / "conda"
    create = ["micromamba", "create", "--quiet", "--yes", "--root-prefix", str(scratch / "mamba")]
    where = ["--prefix", str(prefix), "--platform", "win-64", "--channel", "conda-forge"]
    subprocess.run([*create, *where, "--override-channels", f"python={PYTHON}"], check=True)
    for record in sorted((prefix / "conda-meta").glob("*.json")):
        package = json.loads(record.read_bytes())
        files = () if package["name"] in _UNUSED_PACKAGES else package["files"]
        places = {file: place for file in files if (place := _place_of(PurePosixPath(file)))}
        for file, place in places.items():
            (python / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(prefix / file, python / place)
        if places:
            texts = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            found = [text for text in texts if text.is_file()]
            yield Part(package["name"], package["version"], package["license"], found)


def add_packages(site: Path) -> Iterator[Part]:
    """uv, unlike pip, chooses each dependency for Windows and not for the system that it is on."""
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode", "copy"]
    where = ["--target", str(site), "--python-platform", "windows", "--python-version", PYTHON]
    fresh = ["--python", sys.executable, "--refresh-package", "pbp-anka"]
    wheels = ["--only-binary", ":all:", "--no-binary", "pbp-anka"]
    subprocess.run([*install, *where, *fresh, *wheels, str(ROOT)], check=True)
    for scripts in ("bin", "Scripts"):  # they name the builder's Python
        shutil.rmtree(site / scripts, ignore_errors=True)
    for origin in [*site.glob("*/direct_url.json"), *site.glob("*/uv_*.json")]:
        origin.unlink()  # and these name the builder's folders
    for package in distributions(path=[str(site)]):
        about = package.metadata
        classified = (c for c in about.get_all("Classifier", []) if c.startswith("License ::"))
        names = [*about.get_all("License-Expression", []), *classified]
        name = [*names, *about.get_all("License", []), "see its text"][0]
        texts = [
            site / file
            for file in package.files or ()
            if any(word in file.name.upper() for word in ("LICEN", "COPYING", "NOTICE"))
            and file.suffix != ".py"
        ]
        yield Part(package.name, package.version, name.split(" :: ")[-1].split("\n")[0], texts)


def write_licences(folder: Path, parts: list[Part]) -> None:
    if bare := [part.name for part in parts if not (part.texts or part.licence in _PUBLIC_DOMAIN)]:
        sys.exit(f"These packages came with no licence to pass on: {', '.join(bare)}")
    for part in parts:
        (folder / part.name).mkdir(parents=True)
        for number, text in enumerate(part.texts, 1):
            shutil.copyfile(text, folder / part.name / f"{number}-{text.name}")
    rows = sorted((f"{p.name} {p.version}: {p.licence}\n" for p in parts), key=str.lower)
    (folder / "INDEX.txt").write_text("".join(rows), "utf-8", newline="\r\n")


def build(out: Path) -> Path:
    with tempfile.TemporaryDirectory() as name:
        scratch, top = Path(name), Path(name, "pbp")
        python = top / "python"
        parts = [*add_python(python, scratch), *add_packages(python / "Lib" / "site-packages")]
        version = next(part.version for part in parts if part.name == "pbp-anka")
        write_licences(top / "licences", parts)
        shutil.copyfile(ROOT / "open-pbp.bat", top / "open-pbp.bat")
        shutil.copyfile(ROOT / "windows" / "README.txt", top / "README.txt")
        write_manual(ROOT / "docs", top / "docs")
        return Path(shutil.make_archive(str(out / f"pbp-{version}-windows"), "zip", scratch, "pbp"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder for the zip")
    if not shutil.which("micromamba"):
        sys.exit("The build needs micromamba on the PATH, to fetch a Python for Windows.")
    print(build(parser.parse_args().out))
