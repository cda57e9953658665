import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from pbp.errors import Failure
from pbp.store.database import connect
from pbp.store.rows import CampaignRow
from pbp.store.store import Store


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "冬 #1.db")) as opened:
        yield opened


def test_a_failed_transaction_leaves_nothing(store):
    def half_a_step():
        with store.transaction():
            store.save(CampaignRow("grail", "ja", {}, "seed", "secret"))
            store.journal(datetime.now(UTC), [("note", {})])
            raise KeyError

    with pytest.raises(KeyError):
        half_a_step()
    assert (store.campaign(), store.journal_tail(5)) == (None, [])


@pytest.mark.parametrize("statement", ["delete from journal", "update journal set kind = 'x'"])
def test_the_journal_is_append_only(store, statement):
    store.journal(datetime.now(UTC), [("note", {})])
    with (
        closing(sqlite3.connect(store.path)) as other,
        pytest.raises(sqlite3.Error, match="append-only"),
    ):
        other.execute(statement)


def test_a_newer_releases_file_and_a_corrupt_one_are_left_alone(tmp_path):
    newer, corrupt = tmp_path / "newer.db", tmp_path / "corrupt.db"
    Store(newer).close()
    with closing(sqlite3.connect(newer)) as other, other:
        other.execute("insert into _sqlite_migrations values (99, 'pbp', 'version_99', '')")
    corrupt.write_bytes(b"not a database" * 100)
    for path, message in ((newer, "newer release"), (corrupt, "nothing was overwritten")):
        before = path.read_bytes()
        with pytest.raises(Failure, match=message):
            Store(path)
        assert path.read_bytes() == before


def test_reading_makes_no_file(tmp_path):
    Store(tmp_path / "war.db").close()
    with closing(Store(tmp_path / "war.db", read_only=True)) as store:
        assert store.campaign() is None
        assert [path.name for path in tmp_path.iterdir()] == ["war.db"]


def test_a_migrated_file_keeps_no_temporary_database_open(tmp_path):
    with closing(connect(tmp_path / "new.db")) as db:
        assert [name for _, name, _ in db.execute("pragma database_list")] == ["main"]
