"""Opening a campaign's file, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from sqlite_utils import Database

from pbp.errors import Failure, StorageFailure
from pbp.store.schema import MIGRATIONS

_DAMAGED = "it is damaged, or is no database; go back to a backup with `pbp restore`"
_UNWRITABLE = "the disk is full or failing; make room on it, and start again"
_MENDS = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: _DAMAGED,  # as when a table is missing
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: _UNWRITABLE,
    sqlite3.SQLITE_IOERR: _UNWRITABLE,
    sqlite3.SQLITE_READONLY: "it is read-only; let it and its folder be written",
    sqlite3.SQLITE_CANTOPEN: "see that its folder can be written, and that the disk has room",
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
            raise Locked(f"{path}: another program has it locked") from error
        mend = _MENDS.get(code, "a fault in pbp itself; please report it")
        raise StorageFailure(f"{path}: {mend} ({error}; nothing was overwritten)") from error


def connect(path: Path, *, read_only: bool = False) -> Database:
    """For writing, the file is made or migrated as needed."""
    if path.absolute().drive.startswith("\\\\"):
        raise StorageFailure(f"{path}: a network share cannot hold it safely; set a local `state`")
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
            if not read_only:
                db.execute("pragma journal_mode = wal")
                db.execute("pragma synchronous = full")
                db.execute("pragma foreign_keys = on")
                db.execute("pragma cache_size = 4")  # pages; the system caches the file anyway
                db.execute("pragma cache_spill = 2000")  # a write may outgrow those four pages
                if MIGRATIONS.pending(db):
                    with transaction(db):
                        MIGRATIONS.apply(db)
                db.execute("pragma shrink_memory")  # the pages that opening it set aside
        except BaseException:
            connection.close()
            raise
    return db


@cache
def _known_migrations() -> set[str]:
    with Database(memory=True, execute_plugins=False) as empty:
        return {migration.name for migration in MIGRATIONS.pending(empty)}


def _refuse_unknown(db: Database, path: Path) -> None:
    applied = {migration.name for migration in MIGRATIONS.applied(db)}
    if applied - _known_migrations():
        raise StorageFailure(f"{path}: a newer release of pbp wrote this; upgrade pbp to open it")
    if not applied and any(not name.startswith("_") for name in db.table_names()):
        raise StorageFailure(f"{path}: this is another program's database; move it away")


def examine(path: Path, copy_to: Path | None = None) -> None:
    """Read every page. A copy is of one moment, whoever is writing meanwhile."""
    with closing(connect(path, read_only=True)) as db, explained(path):
        if (finding := db.execute("pragma quick_check(1)").fetchone()[0]) != "ok":
            found = " ".join(finding.split())[:100]
            raise StorageFailure(f"{path}: {_DAMAGED} ({found}; nothing was overwritten)")
        if copy_to:
            with explained(copy_to):
                db.execute("vacuum into ?", [str(copy_to)])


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
