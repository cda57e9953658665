"""One zip file with every campaign's database and files, and putting it back."""

import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

from pbp.errors import BadInput, Failure, system_refusal
from pbp.files import beside, unfinished_file, write_atomically
from pbp.games.catalog import GAMES
from pbp.host.campaign_file import readable_part
from pbp.host.service.process import only_run
from pbp.host.settings.config import Config, Entry, read_config
from pbp.store.database import examine

_CONFIG, _MISTYPED_CONFIG = "scheduler.toml", "scheduler-mistyped.toml"


def _now() -> str:
    return f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"


def _files(entry: Entry) -> dict[str, Path]:
    """The campaign file and those that it names, each by its name in the zip."""
    data = readable_part(entry.file)
    named = {name: path for game in GAMES.values() for name, path in game.named_files(data).items()}
    if isinstance(templates := data.get("templates"), str):
        named["templates.toml"] = templates
    own = {name: beside(entry.file.parent, path) for name, path in named.items()}
    return {"campaign.toml": entry.file, **own}


def backup(config: Config, out: Path | None) -> Path:
    """Write a zip that is whole, or else none. This is safe while `pbp run` is at work."""
    out = out or config.path.parent / "backups"
    if out.suffix.lower() != ".zip":
        out = out / f"pbp-{_now()}.zip"
    if out.exists():
        raise BadInput("backup.exists", path=out)
    if not any(config.database(entry).exists() for entry in config.campaigns):
        raise Failure("backup.nothing_started")
    with (
        unfinished_file(out) as unfinished,
        tempfile.TemporaryDirectory(dir=out.parent, prefix=".pbp-") as scratch,
        zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        if config.problem:  # a restore needs settings that work, and the GM's edit is kept too
            archive.writestr(_CONFIG, config.text)
        archive.write(config.path, _MISTYPED_CONFIG if config.problem else _CONFIG)
        for entry in config.campaigns:
            copy = Path(scratch, f"{entry.name}.db")
            if config.database(entry).exists():
                examine(config.database(entry), copy)
            for name, path in {"campaign.db": copy, **_files(entry)}.items():
                if path.is_file():
                    archive.write(path, f"{entry.name}/{name}")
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
        raise BadInput("backup.terminal.damaged", path=source) from None
    except FileNotFoundError as error:
        raise BadInput(system_refusal(error)) from None


def _restore(config_path: Path, archive: zipfile.ZipFile, names: tuple[str, ...]) -> Restored:
    done, folder = Restored(), config_path.parent.resolve()

    def fill_in(member: str, path: Path) -> None:
        # A backup may come from anybody, so it writes nothing outside the GM's folder.
        wanted = not path.exists() and path.resolve().is_relative_to(folder)
        if wanted and member in archive.namelist():
            write_atomically(path, archive.read(member))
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
        raise BadInput("backup.terminal.lacks", path=archive.filename, typed=missing[0], held=held)
    entries = [config.entry(name) for name in dict.fromkeys(names)]
    entries = entries or [entry for entry in config.campaigns if entry.name in held]
    if not entries:
        raise BadInput("backup.terminal.other_campaigns", path=archive.filename, held=held)
    return entries


def _set_aside(database: Path) -> list[Path]:
    """Rename a database with its side files, which would corrupt the restored one."""
    stem = f"{database.stem}.before-{_now()}"
    names = (database.with_name(f"{stem}{'' if n == 1 else f'-{n}'}.db") for n in count(1))
    aside = next(path for path in names if not path.exists())
    for side in ("-wal", "-shm", ""):
        if (path := database.with_name(database.name + side)).exists():
            path.rename(aside.with_name(aside.name + side))
    return [aside] if aside.exists() else []
