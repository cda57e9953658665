"""Opening a campaign's file, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from sqlite_utils import Database

from pbp.errors import Failure, StorageFailure
from pbp.faults import explanation
from pbp.messages import Message
from pbp.store.schema import MIGRATIONS

_DAMAGED, _UNWRITABLE = Message("store.damaged"), Message("store.unwritable")
_CAUSES = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: _DAMAGED,  # as when a table is missing
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: _UNWRITABLE,
    sqlite3.SQLITE_IOERR: _UNWRITABLE,
    sqlite3.SQLITE_READONLY: Message("store.read_only"),
    sqlite3.SQLITE_CANTOPEN: Message("store.cannot_open"),
}


class Locked(Failure):
    """Another program holds the database. Trying again later may help."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise Locked("store.locked", path=path) from error
        cause = _CAUSES.get(code) or explanation(error)
        raise StorageFailure("store.failed", path=path, cause=cause, detail=error) from error


def connect(path: Path, *, read_only: bool = False, migrate: bool = True) -> Database:
    """Open the file. Unless it is only to be read, it is made or migrated as needed.

    A read that may outlast the start of a writer needs a writer's locks, but need not `migrate`.
    """
    if path.absolute().drive.startswith("\\\\"):
        raise StorageFailure("store.network_share", path=path)
    with explained(path):
        uri = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}"
        # Even a reader makes the WAL's side files. Where there are none, nobody is writing.
        if read_only and not path.with_name(path.name + "-wal").exists():
            uri += "&immutable=1"
        # SQLite's caches would take 0.5 MB a file, and a host may hold a thousand open.
        connection = sqlite3.connect(
            uri, uri=True, timeout=30, isolation_level=None, cached_statements=2
        )
        try:
            db = Database(connection, execute_plugins=False)
            _refuse_unknown(db, path)
            if migrate and not read_only:
                db.execute("pragma journal_mode = wal")
                db.execute("pragma synchronous = full")
                db.execute("pragma foreign_keys = on")
                db.execute("pragma cache_size = 4")  # pages; the system caches the file anyway
                db.execute("pragma cache_spill = 2000")  # a write may outgrow those four pages
                if MIGRATIONS.pending(db):
                    with transaction(db):
                        MIGRATIONS.apply(db)
                    # `alter table` opens a temporary database of 100 kB, and this closes it.
                    db.execute("pragma temp_store = file")
                db.execute("pragma shrink_memory")  # the pages that opening it set aside
        except BaseException:
            connection.close()
            raise
    return db


def in_current_format(db: Database, path: Path) -> Database:
    """A reader must not migrate a file of an older format, so it gets a migrated copy in memory."""
    with explained(path):
        if not (MIGRATIONS.applied(db) and MIGRATIONS.pending(db)):
            return db
        copy = Database(sqlite3.connect(":memory:", isolation_level=None), execute_plugins=False)
        with closing(db):
            db.conn.backup(copy.conn)
        with transaction(copy):
            MIGRATIONS.apply(copy)
        return copy


@cache
def _known_migrations() -> set[str]:
    with Database(memory=True, execute_plugins=False) as empty:
        return {migration.name for migration in MIGRATIONS.pending(empty)}


def _refuse_unknown(db: Database, path: Path) -> None:
    applied = {migration.name for migration in MIGRATIONS.applied(db)}
    if applied - _known_migrations():
        raise StorageFailure("store.newer", path=path)
    if not applied and any(not name.startswith("_") for name in db.table_names()):
        raise StorageFailure("store.foreign", path=path)


def _examine(db: Database, path: Path) -> None:
    if (finding := db.execute("pragma quick_check(1)").fetchone()[0]) != "ok":
        found = " ".join(finding.split())[:100]
        raise StorageFailure("store.failed", path=path, cause=_DAMAGED, detail=found)


def examine(path: Path) -> None:
    """Read every page of the database, and raise if one is damaged."""
    with closing(connect(path, read_only=True)) as db, explained(path):
        _examine(db, path)


def snapshot(path: Path) -> bytes:
    """Give a sound database as it is at one moment, whoever is writing. No file is made."""
    with (
        closing(connect(path, read_only=True)) as db,
        closing(sqlite3.connect(":memory:")) as copy,
        explained(path),
    ):
        _examine(db, path)
        db.conn.backup(copy)
        return copy.serialize()


def drop_side_files(path: Path) -> None:
    """Leave the database as one file, with the log of a killed run folded in if it can be."""
    if path.exists():
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as connection:
            connection.execute("pragma wal_checkpoint(truncate)")
    for side in ("-wal", "-shm"):
        path.with_name(path.name + side).unlink(missing_ok=True)


@contextmanager
def transaction(db: Database, *, write: bool = True) -> Iterator[None]:
    """A writer takes its lock first, so what it reads is still true when it writes."""
    db.execute("begin immediate" if write else "begin")
    try:
        yield
        db.commit()
    except BaseException:
        if db.conn.in_transaction:  # a full disk ends it by itself
            db.rollback()
        raise
