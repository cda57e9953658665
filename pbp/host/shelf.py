"""Preparing, renaming, copying, restarting, removing and restoring campaigns while pbp runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import tomlkit

from pbp.boards.address import Address
from pbp.errors import BadInput
from pbp.files import parse_toml, read_text, saved_at, write_atomically
from pbp.host import backup
from pbp.host.campaign_file import readable_part
from pbp.host.copying import with_additions_of_play
from pbp.host.gm.revisions import take_in_before_opening
from pbp.host.service.scheduler import Running
from pbp.host.session import Session
from pbp.host.settings import editing
from pbp.host.settings.config import Config, empty_config, read_config
from pbp.messages import Audience

_SIDE_FILES = ("", "-wal", "-shm")


def config_now(campaigns: Running) -> Config:
    path = campaigns.config.path
    return read_config(path) if path.exists() else empty_config(path)


def title_of(config: Config, name: str) -> str:
    title = readable_part(config.file_of(name)).get("title")
    return title if isinstance(title, str) and title.strip() else name


def retitled(path: Path, title: str) -> str:
    """Give the text of a campaign file with another title."""
    parse_toml(path, text := read_text(path))  # for its errors, which name the line and the mend
    document = tomlkit.parse(text)
    document["title"] = title
    return tomlkit.dumps(document)


@asynccontextmanager
async def _stopped(campaigns: Running, name: str) -> AsyncIterator[None]:
    """Whatever becomes of the work, the campaigns then go by what the folder holds."""
    await campaigns.drop(name)
    try:
        yield
    finally:
        await campaigns.follow(config_now(campaigns))


def _database_files(config: Config, name: str) -> list[Path]:
    return [p for side in _SIDE_FILES if (p := config.state / f"{name}.db{side}").exists()]


def _is_its_own(config: Config, name: str) -> bool:
    """Say whether the file is this campaign's alone, and one that a restore would bring back."""
    file = config.file_of(name)
    is_shared = any(config.file_of(other) == file for other in config.names if other != name)
    return not is_shared and file.resolve().parent == config.path.resolve().parent


async def prepare(
    campaigns: Running, name: str, text: str, audience: Audience | None = None
) -> None:
    document = editing.document_of(path := campaigns.config.path, audience)
    editing.refuse_a_taken_name(campaigns.config, name)
    editing.add_prepared(document, name)
    config = editing.checked(path, document)
    await campaigns.follow(editing.save_with_a_new_file(config, name, text))


async def text_to_copy(campaigns: Running, name: str, text: str) -> str:
    """Give a campaign's file as a copy of it needs it, with the sheets that were made in play."""
    if runner := campaigns.runner(name):
        await runner.look_at_the_file()
    if runner is None or runner.stopped or runner.file.problem:
        return text
    return await runner.transact(lambda session: with_additions_of_play(session, text))


async def copy(campaigns: Running, name: str, title: str) -> str:
    """Prepare a new campaign from this one's file, and give its name."""
    config = config_now(campaigns)
    new = editing.free_name(config, title)
    text = await text_to_copy(campaigns, name, retitled(config.file_of(name), title))
    await prepare(campaigns, new, text)
    return new


async def rename(campaigns: Running, name: str, title: str) -> None:
    """Give the campaign another title. Its files keep their name, by which backups know it."""
    path = config_now(campaigns).file_of(name)
    text = retitled(path, title)

    def take_title(session: Session) -> None:
        session.update(file=session.row.file | {"title": title})

    unfinished = campaigns.config.unfinished_file_of(name)
    is_being_edited = saved_at(unfinished) >= saved_at(path)
    write_atomically(path, text)
    if is_being_edited:
        write_atomically(unfinished, retitled(unfinished, title))
    if runner := campaigns.runner(name):
        await runner.look_at_the_file()
        await runner.transact(take_in_before_opening)
        await runner.transact(take_title)


async def restart(campaigns: Running, name: str, thread: str) -> Path:
    """Begin again in this thread, with the same file and settings. Give the backup of the past."""
    document = editing.document_of(path := campaigns.config.path)
    before = config_now(campaigns)
    (editing.entry_in(document, before.entry(name).name) or {})["thread"] = str(
        Address.parse(thread, before.entry(name).dialect)
    )
    after = editing.checked(path, document)
    address, runner = after.entry(name).thread, campaigns.runner(name)

    def has_played_there(session: Session) -> bool:
        return bool(session.store.last_sent()) and session.has_been_in(address)

    if runner and not runner.stopped and await runner.transact(has_played_there):
        raise BadInput("settings.restart_elsewhere")
    async with _stopped(campaigns, name):
        kept = await asyncio.to_thread(backup.backup, before, None, name)
        for file in _database_files(before, name):
            file.unlink()
        editing.save(after)
    return kept


async def remove(campaigns: Running, name: str) -> Path:
    """Take the campaign out of the folder, and give the backup that now holds it."""
    document, before = editing.document_of(campaigns.config.path), config_now(campaigns)
    files = [before.file_of(name)] if _is_its_own(before, name) else []
    editing.take_out(document, name)
    async with _stopped(campaigns, name):
        kept = await asyncio.to_thread(backup.backup, before, None, name)
        editing.save(editing.checked(before.path, document))
        for file in (*files, before.unfinished_file_of(name), *_database_files(before, name)):
            file.unlink(missing_ok=True)
    return kept


async def restore(campaigns: Running, source: Path, name: str) -> None:
    path = campaigns.config.path
    async with _stopped(campaigns, name):
        await asyncio.to_thread(backup.restore, path, source, (name,), from_console=True)
