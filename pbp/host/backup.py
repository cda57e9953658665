"""One zip file with every campaign's database and files, and putting it back."""

import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

from pbp.errors import BadInput, Failure
from pbp.files import beside, read_toml
from pbp.host.service.process import only_run
from pbp.host.settings.config import Config, Entry, read_config
from pbp.store.database import examine

_CONFIG = "scheduler.toml"


def _now() -> str:
    return f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"


def _files(entry: Entry) -> dict[str, Path]:
    """The campaign file and those that it names, each by its name in the zip."""
    try:
        data = read_toml(entry.file)
    except BadInput:
        data = {}
    cards = data.get("cards", [])
    named = {"templates": data.get("templates")}
    named |= {
        f"cards{n}": each for n, each in enumerate(cards if isinstance(cards, list) else [cards], 1)
    }
    own = {
        f"{k}.toml": beside(entry.file.parent, name)
        for k, name in named.items()
        if isinstance(name, str)
    }
    return {"campaign.toml": entry.file, **own}


def backup(config_path: Path, out: Path | None) -> Path:
    """Safe while `pbp run` is at work. The zip is whole, or else there is none."""
    config = read_config(config_path)
    out = out or config_path.parent / "backups"
    if out.suffix.lower() != ".zip":
        out = out / f"pbp-{_now()}.zip"
    if out.exists():
        raise BadInput(f"{out} exists already; name another file")
    if not any(config.database(entry).exists() for entry in config.campaigns):
        raise Failure("no campaign has started, so there is nothing to back up")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".pbp-") as scratch:
        unfinished = Path(scratch, "backup.zip")
        with zipfile.ZipFile(
            unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as archive:
            archive.write(config_path, _CONFIG)
            for entry in config.campaigns:
                copy = Path(scratch, f"{entry.name}.db")
                if config.database(entry).exists():
                    examine(config.database(entry), copy)
                for name, path in {"campaign.db": copy, **_files(entry)}.items():
                    if path.is_file():
                        archive.write(path, f"{entry.name}/{name}")
        unfinished.replace(out)
    return out


@dataclass
class Restored:
    names: list[str] = field(default_factory=list)
    set_aside: list[Path] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)
    """Files that were missing. One that exists is the GM's latest, and stays."""


def restore(config_path: Path, source: Path, names: tuple[str, ...]) -> Restored:
    try:
        with zipfile.ZipFile(source) as archive:
            if _CONFIG not in archive.namelist() or archive.testzip():
                raise zipfile.BadZipFile
            return _restore(config_path, archive, names)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise BadInput(f"{source}: it is damaged, or no backup of pbp; take another") from None
    except FileNotFoundError as error:
        raise BadInput(f"{error.filename}: no such file") from None


def _restore(config_path: Path, archive: zipfile.ZipFile, names: tuple[str, ...]) -> Restored:
    done, folder = Restored(), config_path.parent.resolve()

    def fill_in(member: str, path: Path) -> None:
        # A backup may come from anybody, so it writes nothing outside the GM's folder.
        wanted = not path.exists() and path.resolve().is_relative_to(folder)
        if wanted and member in archive.namelist():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.read(member))
            done.written.append(path)

    fill_in(_CONFIG, config_path)
    config = read_config(config_path)
    entries = _chosen(config, archive, names)
    with only_run(config.state), tempfile.TemporaryDirectory(dir=config.state) as scratch:
        copies = [Path(scratch, f"{entry.name}.db") for entry in entries]
        for entry, copy in zip(entries, copies, strict=True):
            with archive.open(f"{entry.name}/campaign.db") as packed, copy.open("wb") as file:
                shutil.copyfileobj(packed, file)
            examine(copy)
        for entry, copy in zip(entries, copies, strict=True):
            done.set_aside += _set_aside(config.database(entry))
            copy.replace(config.database(entry))
            fill_in(f"{entry.name}/campaign.toml", entry.file)
            for name, path in _files(entry).items():
                fill_in(f"{entry.name}/{name}", path)
            done.names.append(entry.name)
    return done


def _chosen(config: Config, archive: zipfile.ZipFile, names: tuple[str, ...]) -> list[Entry]:
    held = [name.split("/")[0] for name in archive.namelist() if name.endswith("/campaign.db")]
    if missing := [name for name in names if name not in held]:
        raise BadInput(f"{archive.filename} has no {missing[0]!r}; it has {', '.join(held)}")
    entries = [config.entry(name) for name in dict.fromkeys(names)]
    entries = entries or [entry for entry in config.campaigns if entry.name in held]
    if not entries:
        raise BadInput(
            f"{archive.filename} has only {', '.join(held)}, which the configuration lacks"
        )
    return entries


def _set_aside(database: Path) -> list[Path]:
    """With its side files, which hold its last changes and would corrupt the restored one."""
    stem = f"{database.stem}.before-{_now()}"
    names = (database.with_name(f"{stem}{'' if n == 1 else f'-{n}'}.db") for n in count(1))
    aside = next(path for path in names if not path.exists())
    for side in ("-wal", "-shm", ""):
        if (path := database.with_name(database.name + side)).exists():
            path.rename(aside.with_name(aside.name + side))
    return [aside] if aside.exists() else []
