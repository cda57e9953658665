"""One zip file with every campaign's database and files, and putting it back."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

import tomlkit

from pbp.errors import BadInput, Failure, system_refusal
from pbp.files import beside, decode_text, parse_toml, unfinished_file, write_atomically
from pbp.games.registry import GAMES
from pbp.host.campaign_file import readable_part
from pbp.host.service.process import only_run
from pbp.host.settings import editing
from pbp.host.settings.config import Config, parse_config, read_config
from pbp.store.database import drop_side_files, examine, snapshot

_CONFIG, _MISTYPED_CONFIG = "scheduler.toml", "scheduler-mistyped.toml"


def _now() -> str:
    return f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"


def _files(file: Path) -> dict[str, Path]:
    """The campaign file and those that it names, each by its name in the zip."""
    data = readable_part(file)
    named = {name: path for game in GAMES.values() for name, path in game.named_files(data).items()}
    if isinstance(templates := data.get("templates"), str):
        named["templates.toml"] = templates
    files = {"campaign.toml": file}
    for name, path in named.items():
        with suppress(BadInput):  # a mistyped path names no file, and must not stop a backup
            files[name] = beside(file.parent, path)
    return files


def new_backup_in(folder: Path) -> Path:
    names = (f"pbp-{_now()}{'' if n == 1 else f'-{n}'}.zip" for n in count(1))
    return next(path for path in map(folder.joinpath, names) if not path.exists())


def backup(config: Config, out: Path | None, only: str | None = None) -> Path:
    """Write a zip that is whole, or else none. This is safe while `pbp run` is at work."""
    out, names = out or config.backups, [only] if only else config.names
    if out.suffix.lower() != ".zip":
        out = new_backup_in(out)
    if out.exists():
        raise BadInput("backup.exists", path=out)
    if not (only or config.prepared or any(config.database_of(name).exists() for name in names)):
        raise Failure("backup.nothing_started")
    packed = io.BytesIO()  # in memory, so that a kill leaves no copy of the keys
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        if config.problem:  # a restore needs settings that work, and the GM's edit is kept too
            archive.writestr(_CONFIG, config.text)
        archive.write(config.path, _MISTYPED_CONFIG if config.problem else _CONFIG)
        for name in names:
            if config.database_of(name).exists():
                archive.writestr(f"{name}/campaign.db", snapshot(config.database_of(name)))
            kept = {"unfinished.toml": config.unfinished_file_of(name)}
            for member, path in (kept | _files(config.file_of(name))).items():
                if path.is_file():
                    archive.write(path, f"{name}/{member}")
    write_atomically(out, packed.getvalue())
    return out


@dataclass
class Restored:
    names: list[str] = field(default_factory=list)
    set_aside: list[Path] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)
    """Files that were missing. One that exists is the GM's latest, and stays."""


@contextmanager
def _opened(source: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source) as archive:
            if _CONFIG not in archive.namelist():
                raise zipfile.BadZipFile
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise BadInput("backup.damaged", path=source) from None
    except FileNotFoundError as error:
        raise BadInput(system_refusal(error)) from None


def _held(archive: zipfile.ZipFile) -> list[str]:
    members = (member.partition("/") for member in archive.namelist())
    return [*dict.fromkeys(name for name, _, part in members if part.startswith("campaign."))]


def campaigns_in(source: Path) -> dict[str, str]:
    """Give the title of each campaign in the backup, by its name."""

    def title_of(name: str) -> str:
        with suppress(BadInput, KeyError):
            text = decode_text(archive.read(f"{name}/campaign.toml"), name)
            return str(parse_toml(source, text)["title"])
        return name

    with _opened(source) as archive:
        return {name: title_of(name) for name in _held(archive)}


def restore(
    config_path: Path, source: Path, names: tuple[str, ...], *, from_console: bool = False
) -> Restored:
    """Put a backup's campaigns back, or only those that are named.

    `from_console` says that `pbp run` itself has stopped them and holds the lock. Each then also
    goes back to the thread that it had.
    """
    with _opened(source) as archive:
        if archive.testzip():
            raise zipfile.BadZipFile
        return _restore(config_path, archive, names, from_console)


def _restore(
    config_path: Path, archive: zipfile.ZipFile, names: tuple[str, ...], from_console: bool
) -> Restored:
    done, folder = Restored(), config_path.parent.resolve()

    def fill_in(member: str, path: Path) -> None:
        # A backup may come from anybody, so it writes nothing outside the GM's folder.
        wanted = not path.exists() and path.resolve().is_relative_to(folder)
        if wanted and member in archive.namelist():
            write_atomically(path, archive.read(member))
            done.written.append(path)

    if not from_console:
        fill_in(_CONFIG, config_path)
    config = _with_entries(config_path, archive, names, rewinds=from_console)
    done.names = _chosen(config, archive, names)
    played = [name for name in done.names if f"{name}/campaign.db" in archive.namelist()]
    with nullcontext() if from_console else only_run(config.state):
        with ExitStack() as replacing:  # none takes its place unless all are sound
            for name in played:
                copy = replacing.enter_context(unfinished_file(config.database_of(name)))
                copy.write_bytes(archive.read(f"{name}/campaign.db"))
                examine(copy)
            for name in played:
                done.set_aside += _set_aside(config.database_of(name))
        for name in done.names:
            fill_in(f"{name}/campaign.toml", config.file_of(name))
            for member, path in _files(config.file_of(name)).items():
                fill_in(f"{name}/{member}", path)
            if config.file_of(name) in done.written:
                fill_in(f"{name}/unfinished.toml", config.unfinished_file_of(name))
        if not config_path.exists() or config.text != read_config(config_path).text:
            editing.save(config)
    return done


def _with_entries(
    path: Path, archive: zipfile.ZipFile, names: tuple[str, ...], rewinds: bool
) -> Config:
    """Give the configuration, with the backup's entry for each named campaign that it lacks.

    If it `rewinds`, one that has since been restarted in another thread goes back to the backup's.
    """
    if missing := [name for name in names if name not in _held(archive)]:
        held = _held(archive)
        raise BadInput("backup.lacks", path=archive.filename, typed=missing[0], held=held)
    document = editing.document_of(path)
    for name in dict.fromkeys(names):
        theirs = tomlkit.parse(parse_config(path, decode_text(archive.read(_CONFIG), _CONFIG)).text)
        entry = editing.entry_in(theirs, name)
        if present := editing.entry_in(document, name):
            present.update({"thread": entry["thread"]} if entry and rewinds else {})
            continue
        editing.take_out(document, name)
        if entry:
            table = tomlkit.table()
            table.update(entry)
            editing.add_entry(document, table)
        else:
            editing.add_prepared(document, name)
    return editing.checked(path, document)


def _chosen(config: Config, archive: zipfile.ZipFile, names: tuple[str, ...]) -> list[str]:
    held = _held(archive)
    if chosen := [*dict.fromkeys(names)] or [name for name in config.names if name in held]:
        return chosen
    raise BadInput("backup.terminal.other_campaigns", path=archive.filename, held=held)


def _set_aside(database: Path) -> list[Path]:
    """Copy a database, which stays in place until the restored one replaces it in one step."""
    stem = f"{database.stem}.before-{_now()}"
    names = (database.with_name(f"{stem}{'' if n == 1 else f'-{n}'}.db") for n in count(1))
    aside = next(path for path in names if not path.exists())
    for side in ("-wal", ""):
        if (path := database.with_name(database.name + side)).exists():
            write_atomically(aside.with_name(aside.name + side), path.read_bytes())
    drop_side_files(database)  # they would corrupt the restored one
    return [aside] if aside.exists() else []
