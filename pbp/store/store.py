"""A campaign's queries. Every one runs inside the caller's transaction."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import fields
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic_core import to_json
from sqlite_utils.db import Table

from pbp.anchors.model.form import Kind
from pbp.anchors.resolver import Verdict
from pbp.boards.lines import Line
from pbp.dice.marks import Proof, reveals
from pbp.messages import Message
from pbp.post import Post
from pbp.store.database import connect, explained, in_current_format, transaction
from pbp.store.rows import AlertRow, CallRow, CallState, CampaignRow, OutboxRow, PostKind, ThreadRow
from pbp_engine.asks import Answer
from pbp_engine.play import Checkpoint, Edit
from pbp_engine.schema import adapter

Row = TypeVar("Row", CampaignRow, ThreadRow, CallRow, OutboxRow, AlertRow)
Fate = Literal["edited", "deleted"]

_TABLES = {
    CampaignRow: "campaign",
    ThreadRow: "thread",
    CallRow: "call",
    OutboxRow: "outbox",
    AlertRow: "alert",
}
_IS_OPEN = f"state in ({', '.join(repr(str(state)) for state in CallState if state.is_open)})"


def _json(value: object) -> str:
    return to_json(value, fallback=Message.as_json).decode()


def _column(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value if isinstance(value, str | int | bytes | None) else _json(value)


class Store:
    def __init__(self, path: Path, *, read_only: bool = False, migrate: bool = True) -> None:
        self.path = path
        self._thread: ThreadRow | None = None
        """A step asks for the latest thread dozens of times, so a transaction reads it once."""
        self._db = connect(path, read_only=read_only, migrate=migrate)
        if read_only or not migrate:
            self._db = in_current_format(self._db, path)
        with explained(path):
            self._made = self._table("campaign").exists()

    def _table(self, name: str) -> Table:
        """`Database.table` would ask each time whether the name is a view's."""
        return Table(self._db, name)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        try:
            with explained(self.path), transaction(self._db, write=write):
                yield
        finally:
            self._thread = None

    def version(self) -> int:
        """A number that changes whenever another connection, such as `pbp gm`'s, has written."""
        with explained(self.path):
            return int(self._db.conn.execute("pragma data_version").fetchone()[0])

    def changes(self) -> str:
        """A text that differs whenever anything has been written, through any connection."""
        return f"{self.version()}.{self._db.conn.total_changes}"

    def save(self, row: Row) -> Row:
        if isinstance(row, ThreadRow):
            self._thread = None
        values = {f.name: _column(getattr(row, f.name)) for f in fields(row)}
        marks = ", ".join(f":{name}" for name in values)
        updates = ", ".join(f"{name} = excluded.{name}" for name in values)
        cursor = self._db.execute(
            f"insert into {_TABLES[type(row)]} ({', '.join(values)}) values ({marks}) "
            f"on conflict (id) do update set {updates}",
            values,
        )
        if row.id is None:
            row.id = cursor.lastrowid or 0
        return row

    def _rows(self, kind: type[Row], where: str, *values: object) -> list[Row]:
        rows = self._db.execute(f"select * from {_TABLES[kind]} {where}", values)
        names = [column[0] for column in rows.description]
        return [adapter(kind).validate_python(dict(zip(names, row, strict=True))) for row in rows]

    def _last(self, kind: type[Row], where: str = "", *values: object) -> Row | None:
        return next(iter(self._rows(kind, f"{where} order by id desc limit 1", *values)), None)

    def campaign(self) -> CampaignRow | None:
        return self._last(CampaignRow) if self._made else None

    def thread(self) -> ThreadRow | None:
        if not self._db.conn.in_transaction:
            return self._last(ThreadRow)
        self._thread = self._thread or self._last(ThreadRow)
        return copy(self._thread)

    def thread_urls(self) -> list[str]:
        return [url for (url,) in self._db.execute("select url from thread order by id")]

    def threads(self) -> list[ThreadRow]:
        return self._rows(ThreadRow, "order by id")

    def alerts(self) -> list[AlertRow]:
        """The alerts that the GM has not seen, or the log not had."""
        return self._rows(AlertRow, "where not seen or not logged order by id")

    def calls_in(self, thread: ThreadRow) -> list[CallRow]:
        return self._rows(CallRow, "where thread = ? order by id", thread.id)

    def last_posted_call(self) -> CallRow | None:
        return self._last(CallRow, "where post is not null")

    def open_calls(self) -> list[CallRow]:
        return self._rows(CallRow, f"where {_IS_OPEN} order by id")

    def posted_calls(self) -> list[CallRow]:
        """The open calls that the thread shows."""
        return [call for call in self.open_calls() if call.post is not None]

    def rules_call(self) -> CallRow | None:
        """The call that the rules wait on."""
        return self._last(CallRow, f"where {_IS_OPEN} and not written")

    def written_calls(self) -> list[CallRow]:
        """The open calls that the GM wrote."""
        return self._rows(CallRow, f"where {_IS_OPEN} and written order by id")

    def written_from(self, thread: ThreadRow, first: int) -> list[CallRow]:
        """The calls that the GM wrote in this post and below it, open or not."""
        where = "where thread = ? and post >= ? and written order by id"
        return self._rows(CallRow, where, thread.id, first)

    def answers_to_rolls(self, thread: ThreadRow, below: int) -> set[int]:
        query = "select decided from call where thread = ? and decided > ? and dice is not null"
        return {post for [post] in self._db.execute(query, [thread.id, below])}

    def call(self, call_id: int) -> CallRow | None:
        return self._last(CallRow, "where id = ?", call_id)

    def call_before(self, call: CallRow) -> CallRow | None:
        return self._last(CallRow, "where id < ?", call.id)

    def last_winners(self, call: CallRow) -> list[str]:
        """The IDs that won the last call that was decided above this one."""
        where = "where id < ? and decided is not null and (thread < ? or decided < ?)"
        last = self._last(CallRow, where, call.id or 2**62, call.thread, call.post or 2**62)
        return last.winners if last else []

    # The outbox

    def unsent(self, kind: PostKind | None = PostKind.POST) -> list[OutboxRow]:
        """The story's pages come last, and after them only the call that they lead up to."""
        where = "where state in ('draft', 'released', 'sending') and kind = coalesce(?, kind)"
        order = "order by coalesce(ahead_of, id), ahead_of is null, id"
        rows = self._rows(OutboxRow, f"{where} {order}", kind)
        led_up_to = {row.ahead_of for row in rows if row.page}
        return sorted(rows, key=lambda row: row.page or row.id in led_up_to)

    def unsent_tagged(self, tag: str) -> list[OutboxRow]:
        """The drafts that can still be changed, and begin with a passage of this tag."""
        where = "where state in ('draft', 'released') and json_extract(passages, '$[0][1]') = ?"
        return self._rows(OutboxRow, where, tag)

    def posted_in(self, thread: ThreadRow, first: int | None = None) -> list[OutboxRow]:
        """With no `first` post, those that have been deleted since are given too."""
        if first is None:
            return self._rows(OutboxRow, "where thread = ? order by id", thread.id)
        where = "where state in ('sent', 'withdrawn') and thread = ? and post >= ? order by id"
        return self._rows(OutboxRow, where, thread.id, first)

    def last_sent(self) -> OutboxRow | None:
        """The last post by its place in the thread: a detail goes out after later ones."""
        latest = self._rows(
            OutboxRow, "where state = 'sent' order by thread desc, post desc limit 1"
        )
        return latest[0] if latest else None

    def posts_calling(self, digest: str, thread: ThreadRow) -> list[OutboxRow]:
        """The calls for this key that this thread or the one before has had, or may have by now."""
        where = "where (thread in (?, ? - 1) or state = 'sending') and instr(passages, ?)"
        return self._rows(
            OutboxRow, f"{where} and call is not null", thread.id, thread.id, f" {digest[:8]}"
        )

    def has_proof_of(self, key: str) -> bool:
        """Whether a proof with this key has been posted, or is to be."""
        where = "where state != 'withdrawn' and instr(passages, ?)"
        rows = self._rows(OutboxRow, where, f"key={key}")
        return any(isinstance(m, Proof) and m.key == key for r in rows for m in reveals(r.text))

    def by_serial(self, serial: str) -> OutboxRow | None:
        return self._last(OutboxRow, "where serial = ?", serial)

    def posts_queued(self) -> int:
        return int(self._db.execute("select coalesce(max(id), 0) from outbox").fetchone()[0])

    # The GM's own words

    def pages(self) -> list[str]:
        return [text for (text,) in self._db.execute("select text from story order by id")]

    def put_pages(self, pages: Iterable[str]) -> None:
        self._db.execute("delete from story")
        self._table("story").insert_all({"text": text} for text in pages)

    def scraps(self) -> dict[str, str]:
        stored = dict(self._db.execute("select * from scrap").fetchall())
        return dict.fromkeys(("before", "between", "after"), "") | stored

    def put_scraps(self, **scraps: str) -> None:
        changed = {name: text for name, text in scraps.items() if self.scraps()[name] != text}
        self._db.conn.executemany("replace into scrap values (?, ?)", changed.items())

    def withheld(self, thread: ThreadRow) -> set[str]:
        rows = self._db.execute("select stamp from withheld where thread = ?", [thread.id])
        return {stamp for (stamp,) in rows}

    def put_withheld(self, thread: ThreadRow, stamp: str, *, withheld: bool) -> None:
        self._db.execute("delete from withheld where thread = ? and stamp = ?", [thread.id, stamp])
        if withheld:
            self._db.execute("insert into withheld values (?, ?)", [thread.id, stamp])

    # The thread

    def post(self, thread: ThreadRow, number: int) -> Post | None:
        return next(iter(self.posts(thread, number, number)), None)

    def posts(self, thread: ThreadRow, first: int = 0, last: int = 2**62) -> list[Post]:
        return [post for line in self.lines(thread, first, last) if (post := line.post())]

    def _lines(self, where: str, *values: object) -> list[Line]:
        rows = self._db.execute(f"select number, line, form from post {where}", values)
        return [Line(*row) for row in rows.fetchall()]

    def lines(self, thread: ThreadRow, first: int = 0, last: int = 2**62) -> list[Line]:
        """The thread's lines as the board last showed them."""
        where = "where thread = ? and number between ? and ? and fate is null order by number"
        return self._lines(where, thread.id, first, last)

    def former_lines(self, thread: ThreadRow, fate: Fate) -> list[Line]:
        """Lines as they were before that fate, each with the last number that it had."""
        return self._lines("where thread = ? and fate = ? order by number, id", thread.id, fate)

    def latest_lines(self, count: int) -> list[Line]:
        """The newest lines first, in whichever thread, and with those deleted since."""
        where = "where fate is not 'edited' order by thread desc, number desc limit ?"
        return self._lines(where, count)

    def add_lines(self, thread: ThreadRow, lines: Iterable[Line]) -> None:
        self._table("post").insert_all(
            {"thread": thread.id, "number": line.number, "line": line.raw, "form": line.form}
            for line in lines
        )

    def retire_lines(self, thread: ThreadRow, fates: Mapping[int, Fate]) -> None:
        """Keep these lines, but no longer as part of the thread."""
        self._db.conn.executemany(
            "update post set fate = ? where thread = ? and number = ? and fate is null",
            [(fate, thread.id, number) for number, fate in fates.items()],
        )

    def renumber_lines(self, thread: ThreadRow, moved: Mapping[int, int]) -> None:
        rows = self._db.execute(
            "select id, number from post where thread = ? and fate is not 'deleted'", [thread.id]
        )
        self._db.conn.executemany(
            "update post set number = ? where id = ?",
            [(moved[n], row) for row, n in rows.fetchall() if moved.get(n, n) != n],
        )

    def verdicts(self, call: CallRow) -> list[Verdict]:
        rows = self._table("verdict").rows_where("call = ?", [call.id], order_by="post")
        return [Verdict(row["post"], Kind(row["kind"]), row["reason"]) for row in rows]

    def put_verdicts(self, call: CallRow, verdicts: Iterable[Verdict]) -> None:
        stored = set(self.verdicts(call))
        rows = ({"call": call.id, **vars(v)} for v in verdicts if v not in stored)
        self._table("verdict").insert_all(rows, replace=True)

    def forget_verdicts(self, call: CallRow) -> None:
        self._db.execute("delete from verdict where call = ?", [call.id])

    # The game

    def checkpoints(self) -> Iterator[Checkpoint]:
        """The checkpoints come newest first, and are read only as far as the caller goes."""
        before = 2**62
        query = "select id, scene, state from checkpoint where id < ? order by id desc limit 1"
        while row := self._db.execute(query, [before]).fetchone():
            before = row[0]
            yield Checkpoint(row[1], row[2])

    def put_checkpoints(self, checkpoints: Sequence[Checkpoint]) -> None:
        """The first is where play went on from. Whatever came after it is history now."""
        first, *entered = checkpoints
        self._db.execute(
            "insert or ignore into checkpoint (scene, state) values (?, ?)", [*vars(first).values()]
        )
        self._db.execute(
            "delete from checkpoint where id > (select id from checkpoint where scene = ?)",
            [first.scene],
        )
        self._table("checkpoint").insert_all(vars(checkpoint) for checkpoint in entered)

    def forget_checkpoints(self) -> None:
        self._db.execute("delete from checkpoint")

    def answer(self, place: str) -> Answer | None:
        row = self._db.execute("select value from answer where place = ?", [place]).fetchone()
        answer: Answer | None = json.loads(row[0]) if row else None
        return answer

    def answers(self) -> dict[str, Answer]:
        rows = self._db.execute("select place, value from answer order by rowid")
        return {place: json.loads(value) for place, value in rows}

    def put_answers(self, changes: Mapping[str, Answer | None]) -> None:
        for place, answer in changes.items():
            self._db.execute("delete from answer where place = ?", [place])
            if answer is not None:
                self._db.execute("insert into answer values (?, ?)", [place, _json(answer)])

    def edits(self) -> dict[str, list[Edit]]:
        edits: dict[str, list[Edit]] = {}
        for row in self._db.query("select * from edit order by id"):
            edit = Edit(tuple(json.loads(row["path"])), json.loads(row["value"]))
            edits.setdefault(row["scene"], []).append(edit)
        return edits

    def put_edits(self, changes: Mapping[str, Sequence[Edit]]) -> None:
        for scene, edits in changes.items():
            self._db.execute("delete from edit where scene = ?", [scene])
            rows = ({"scene": scene, "path": _json(e.path), "value": _json(e.value)} for e in edits)
            self._table("edit").insert_all(rows)

    def journal(self, at: datetime, entries: Iterable[tuple[str, object]]) -> None:
        rows = ({"at": at.isoformat(), "kind": kind, "data": _json(data)} for kind, data in entries)
        self._table("journal").insert_all(rows)

    def has_imported(self, digest: str) -> bool:
        query = "select 1 from journal where kind = 'story' and instr(data, ?)"
        return self._db.execute(query, [digest]).fetchone() is not None

    def places_revised_since(self, mark: str) -> set[str]:
        """Give what the GM has revised since the last sent post with this mark was queued."""
        rows = self._db.execute(
            "select data from journal where kind in ('undo', 'edit') "
            "and coalesce(json_extract(data, '$.queued'), 0) >= (select coalesce(max(id), 0) "
            "from outbox where state = 'sent' and instr(passages, ?))",
            [mark],
        )
        entries = (json.loads(data) for (data,) in rows)
        return {place for each in entries for key in ("answers", "edits") for place in each[key]}

    def journal_length(self) -> int:
        return int(self._db.execute("select coalesce(max(id), 0) from journal").fetchone()[0])

    def journal_tail(self, count: int) -> list[tuple[str, Any]]:
        rows = self._db.execute("select kind, data from journal order by id desc limit ?", [count])
        return [(kind, json.loads(data)) for kind, data in reversed(rows.fetchall())]

    def texts_of(self, events: Sequence[str]) -> set[str]:
        """The first line of each such event, as it was told."""
        rows = self._db.execute(
            "select json_extract(data, '$.text') from journal where kind = 'event' "
            "and json_extract(data, '$.event') in (select value from json_each(?))",
            [_json(events)],
        )
        return {text.strip("\n").partition("\n")[0] for (text,) in rows}


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    """Open a database for one short look, which writes and makes nothing."""
    with closing(Store(path, read_only=True)) as store, store.transaction(write=False):
        yield store
