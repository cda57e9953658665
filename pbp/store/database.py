"""Opening a campaign's file, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from pbp.errors import Failure
from pbp.store.schema import MIGRATIONS


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise Failure(
            f"{path}: {error}; nothing was overwritten. Check the disk, or restore a copy"
        ) from error


def connect(path: Path, *, read_only: bool = False) -> Database:
    """For writing, the file is made or migrated as needed."""
    with explained(path):
        uri = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}"
        # Even a reader makes the WAL's side files. Where there are none, nobody is writing.
        if read_only and not path.with_name(path.name + "-wal").exists():
            uri += "&immutable=1"
        connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None)
        try:
            db = Database(connection, execute_plugins=False)
            _refuse_newer(db, path)
            if not read_only:
                db.execute("pragma journal_mode = wal")
                db.execute("pragma synchronous = full")
                db.execute("pragma foreign_keys = on")
                if MIGRATIONS.pending(db):
                    with transaction(db):
                        MIGRATIONS.apply(db)
        except BaseException:
            connection.close()
            raise
    return db


def _refuse_newer(db: Database, path: Path) -> None:
    with Database(memory=True, execute_plugins=False) as empty:
        known = {migration.name for migration in MIGRATIONS.pending(empty)}
    if any(migration.name not in known for migration in MIGRATIONS.applied(db)):
        raise Failure(f"{path}: a newer release of pbp wrote this; upgrade pbp to open it")


@contextmanager
def transaction(db: Database, *, write: bool = True) -> Iterator[None]:
    """A writer takes its lock first, so what it reads is still true when it writes."""
    db.execute("begin immediate" if write else "begin")
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise
