"""A campaign as it stands inside one transaction."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

from pbp.anchors.model.terms import Terms
from pbp.boards.address import Address, DialectName
from pbp.boards.lines import Bookmark
from pbp.dice import keys
from pbp.dice.keys import Key
from pbp.errors import BadInput, Failure
from pbp.games.calls import OpenQuestion
from pbp.games.orders import kind_for
from pbp.games.registry import CampaignFile
from pbp.host.settings.config import Entry
from pbp.host.settings.customs import dice_for, terms_for
from pbp.messages import Message
from pbp.post import Limits, Post
from pbp.render.layout import Passage
from pbp.store.rows import AlertRow, CallRow, CampaignRow, ThreadRow
from pbp.store.store import Store
from pbp_engine.asks import Order, Question, Who
from pbp_engine.books.sheets import Books
from pbp_engine.play import Checkpoint, Progress, Record, first_checkpoint
from pbp_engine.remembering import remembered_advance

_STAMPS_SEEN = 20


@dataclass
class Session:
    """A session does not outlive its transaction: another process may write between two."""

    entry: Entry
    file: CampaignFile
    store: Store
    row: CampaignRow
    now: datetime
    settings_problem: Message | None = None
    """A typo that was made in scheduler.toml while `pbp run` goes by what it read before."""
    surroundings: object = None
    """`calls.surroundings` keeps its result here. Whoever changes posts or calls clears it."""

    @property
    def thread(self) -> ThreadRow:
        return self.require_thread()

    @cached_property
    def early_posts(self) -> list[Post]:
        """The first posts of the thread show what its board's posts are like."""
        return self.store.posts(self.thread, 0, 1)

    def require_thread(self) -> ThreadRow:
        if thread := self.store.thread():
            return thread
        raise Failure("gm.not_read", campaign=self.entry.name)

    @property
    def address(self) -> Address:
        return address_of(self.store, self.entry) or self.entry.thread

    def has_been_in(self, address: Address) -> bool:
        """Say whether this is one of the campaign's threads, under whatever name of its site."""
        visited = [self.address, *(address_in(row, self.entry) for row in self.store.threads())]
        same = any((each.board, each.key) == (address.board, address.key) for each in visited)
        return same and address.host in (each.host for each in visited)

    @property
    def new_address(self) -> Address | None:
        """This is what the `thread` setting should be, if the board redirects to another site."""
        root = thread.moved_to if (thread := self.store.thread()) else None
        return replace(self.entry.thread, root=root) if root and root != self.address.root else None

    @property
    def bookmark(self) -> Bookmark:
        thread = self.store.thread()
        return Bookmark(thread.size, thread.last, thread.last_line) if thread else Bookmark()

    def limits(self, published: Limits) -> Limits:
        """The GM's word goes before what the board has shown, and that before what it says."""
        shown = {name: max(n, getattr(published, name)) for name, n in self.row.learned.items()}
        return published.changed(shown | self.entry.limits)

    @property
    def holds_an_answer(self) -> bool:
        """Whether an answer waits for the GM's ruling, which has to be made in this thread."""
        return any(call.state.holds_an_answer for call in self.store.open_calls())

    @property
    def key(self) -> Key:
        """The dice key that is due. Its digest is in the thread, or in the outbox."""
        return keys.nth_key(self.row.secret, self.row.keys_spent)

    @property
    def usual_key(self) -> str:
        """The key of the trip on posts that hold no roll."""
        return keys.usual_key(self.row.secret, sum(leak.usual for leak in self.row.leaks))

    def spend_key(self) -> tuple[Key, Key]:
        """The key to reveal, and the one due after it."""
        spent = self.key
        self.update(keys_spent=self.row.keys_spent + 1)
        return spent, self.key

    def update(self, **changes: object) -> None:
        if any(getattr(self.row, name) != value for name, value in changes.items()):
            vars(self.row).update(changes)
            self.store.save(self.row)

    def journal(self, kind: str, **data: object) -> None:
        self.store.journal(self.now, [(kind, data)])

    def alert(self, message: Message) -> None:
        """Tell the GM, and not the thread. If the GM has reworded the alert, those words stand."""
        if message.key in (wording := self.file.wording).own:
            message = Message("system.verbatim", text=wording.say(message.key, **message.facts))
        self.store.save(AlertRow(self.now, message))

    def pause(self, reason: Message) -> None:
        self.update(paused=reason)
        self.journal("pause", reason=reason)

    def remember_wording(self) -> None:
        """Keep the file's language and templates, for a time when it cannot be read."""
        if self.file.problem is None:
            self.update(language=self.file.language, templates=self.file.wording.own)

    def notice(self, name: str, tag: str | None = None, **facts: object) -> Passage:
        return Passage(self.file.wording.say(f"notice.{name}", **facts), tag)

    @property
    def record(self) -> Record:
        return Record(self.row.seed, self.store.answer, self.store.edits())

    @property
    def checkpoint(self) -> Checkpoint:
        return next(self.store.checkpoints())

    def progress(self) -> Progress[Any]:
        return remembered_advance(self.file.game.rules, self.checkpoint, self.record)

    @property
    def books(self) -> Books:
        return self.file.game.books(self.progress().state, self.file.wording)

    def asking(self, progress: Progress[Any], call: CallRow | None = None) -> OpenQuestion:
        """The open question as `call` puts it, or else as a new call would."""
        if progress.question is None:
            raise Failure("gm.ended", campaign=self.entry.name)
        call = call or self.new_call(progress.question)
        game, wording = self.file.game, self.file.wording
        return kind_for(progress.question)(
            game,
            wording,
            progress.state,
            progress.question,
            call.terms,
            call.dice,
            tuple(call.among),
        )

    def new_call(self, question: Question) -> CallRow:
        for_gm = question.who is Who.GM
        terms = (
            Terms()
            if for_gm or isinstance(question.asks[0], Order)
            else terms_for(self.entry, question)
        )
        by_comma = question.roll is not None and question.roll.comma
        latest = self.store.posts(self.thread, self.thread.last - _STAMPS_SEEN) if by_comma else []
        dice = dice_for(self.entry, question, terms, latest)
        return CallRow(self.thread.id or 0, question.place, for_gm, terms=terms, dice=dice)


def address_in(thread: ThreadRow, entry: Entry) -> Address:
    """Give the address at which a thread was entered. Only あにまん's can need the setting."""
    return _address_at(thread.url, entry.dialect)


@lru_cache(maxsize=64)
def _address_at(url: str, dialect: DialectName | None) -> Address:
    return Address.of_url(url) or Address.parse(url, dialect)


def address_of(store: Store, entry: Entry) -> Address | None:
    """The thread that play is in, if the configuration names that one or an earlier one."""
    named, visited = entry.thread, (_address_at(url, entry.dialect) for url in store.thread_urls())
    then = next((a for a in visited if (a.board, a.key) == (named.board, named.key)), None)
    if then is None or (row := store.thread()) is None:
        return None
    latest = address_in(row, entry)
    if latest.root not in (then.root, named.root) and row.moved_to != named.root:
        return latest
    # The site is the configuration's, since boards change their host names and keep their threads.
    return replace(named, board=latest.board, key=latest.key)


@contextmanager
def loaded(
    store: Store, entry: Entry, file: CampaignFile, now: datetime, *, write: bool = True
) -> Iterator[Session]:
    with store.transaction(write=write):
        row = store.campaign()
        if row is None:
            raise Failure("gm.not_started", campaign=entry.name, how=entry.how_to_start)
        if row.rules != file.rules:
            raise BadInput("gm.other_rules", path=file.path, rules=row.rules)
        yield Session(entry, file, store, row, now)


def enrol(store: Store, file: CampaignFile, seed: int | None = None) -> None:
    """Give a new campaign its secrets. A `seed` makes them foreseeable, which suits only a demo."""
    with store.transaction():
        if store.campaign() is None:
            draws, dice = (
                secrets.token_hex(16) if seed is None else keys.sha256(f"{use} {seed}")[:32]
                for use in ("draws", "dice")
            )
            row = CampaignRow(file.rules, file.language, file.data, draws, dice)
            store.save(replace(row, templates=file.wording.own))


def begin(session: Session) -> None:
    """Copy the campaign file in. Until its thread is first read, a GM can still just change it."""
    game = session.file.game
    session.update(file=session.file.data)
    session.store.put_checkpoints([first_checkpoint(game.rules, game.start(session.row.file))])
