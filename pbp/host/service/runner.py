"""One campaign's tick: read the thread, take a step, and send what is due."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.dialect import FormPost, Gone, Unreachable
from pbp.boards.lines import Bookmark, Fetched
from pbp.boards.replies import Outcome
from pbp.errors import Failure, StorageFailure
from pbp.faults import explanation
from pbp.games.registry import CampaignFile
from pbp.host.campaign_file import file_in_force, written_at
from pbp.host.delivery import in_a_row, sending
from pbp.host.delivery.throttle import MARGIN_SECONDS, Throttle
from pbp.host.gm.needs import Need, NeedKind
from pbp.host.gm.status import CampaignStatus, status_of
from pbp.host.service.polling import Polling
from pbp.host.service.process import log
from pbp.host.session import Session, address_of, enrol, loaded
from pbp.host.settings.config import Entry
from pbp.host.sync import next_thread, thread_entry, thread_list
from pbp.host.sync.new_posts import only_shorter
from pbp.host.sync.step import step
from pbp.messages import Message
from pbp.post import Limits
from pbp.store.database import Locked
from pbp.store.rows import OutboxRow, PostKind, PostState
from pbp.store.store import Store

T = TypeVar("T")

_MOST_MISSES = 3
"""A thread that the board still lists may be missing so often in a row before play pauses."""


@dataclass(frozen=True)
class _Errand:
    """What to ask the board for."""

    address: Address
    bookmark: Bookmark
    entering: bool = False
    dropped: bool = False


class Runner:
    """A running campaign. It is also the console's `Desk`."""

    def __init__(
        self,
        entry: Entry,
        file: CampaignFile,
        database: Path,
        client: Client,
        throttle: Throttle,
        worker: Executor,
        seed: int | None = None,
    ) -> None:
        self.entry = entry
        self.status: CampaignStatus | None = None
        self.busy = False
        self.stopped = False
        """True once the database has failed, or `stop` was called. The runner never ticks again."""
        self.file, self._database, self._seed = file, database, seed
        self._client, self._throttle, self._worker = client, throttle, worker
        self.polling = Polling(entry)
        self._store: Store | None = None
        self._version = 0
        self._looked: tuple[str, _Errand | None] = "", None
        """This is the last errand, with the store's `changes` when it was chosen."""
        self._reported = ""
        """These are the store's `changes` when the status was last worked out."""
        self._file_is_new = True
        """True until a transaction has taken in the campaign file as it was last read."""
        self._resettle = True
        """True if the GM has written, so that calls are settled anew even with no new post."""
        self._published: Limits | None = None
        self._last_read: datetime | None = None
        self.watching_since = datetime.now(UTC)
        self._doubting = False
        """True after one read in which the thread was only shorter, which may be a fluke."""
        self._misses = 0
        self._written = written_at(file)
        self._settings_problem: Message | None = None

    def has_outside_writes(self) -> bool:
        """Whether the GM has written since the last tick. Call it on the worker thread."""
        try:
            changed = self._store is not None and self._store.version() != self._version
        except Failure:
            return False  # the next tick reports it
        self._resettle |= changed
        return (changed or (self._resettle and not self.polling.failing)) and not self.stopped

    def close(self) -> None:
        """Close the database. Call this on the worker thread."""
        if self._store:
            self._store.close()

    async def stop(self) -> None:
        """Let a tick that is under way finish its post, and close the database."""
        self.stopped = True
        while self.busy:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await asyncio.get_running_loop().run_in_executor(self._worker, self.close)

    async def start(self) -> None:
        """Restore the board's pace before any campaign ticks, since the board remembers it."""
        await self._guarded(lambda: self.transact(self._restore_pace))

    async def poll(self) -> None:
        if self.polling.is_due() or (self._resettle and not self.polling.failing):
            await self.tick()

    async def tick(self) -> None:
        if not self.busy:
            await self._guarded(self._tick)

    async def fetch(self, address: Address, bookmark: Bookmark) -> Fetched:
        return await self._client.fetch(address, bookmark)

    def note_gm_write(self) -> None:
        """The GM has written through `transact`, which `has_outside_writes` cannot see."""
        self._resettle = True

    async def adopt(self, entry: Entry) -> None:
        """Go on with other settings. A tick that is under way keeps to them from its next post."""
        self.entry, self.polling = entry, Polling(entry)
        self._looked, self._reported, self._published, self._resettle = ("", None), "", None, True
        await self.transact(self._restore_pace)

    async def look_at_the_file(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._worker, self._reread_file)

    def _reread_file(self) -> None:
        """Take in the campaign's files if they have changed. Call this on the worker thread."""
        written = written_at(self.file)
        # A problem may be in another file, which this one names.
        if self._store and (written != self._written or self.file.problem):
            file = file_in_force(self.file.path, self._store)
            if file.rules != self.file.rules:
                problem = Message("gm.other_rules", path=file.path, rules=self.file.rules)
                file = replace(self.file, problem=problem)
            if written != self._written or file.problem != self.file.problem:
                self.file, self._written, self._file_is_new = file, written_at(file), True

    async def tell_of_settings(self, problem: Message | None) -> None:
        """Say what is now wrong with scheduler.toml, or that nothing is."""
        if problem != self._settings_problem and not self.stopped:
            self._settings_problem, self._reported = problem, ""
            with suppress(Failure):  # the next tick reports it
                await self.transact(lambda _: None)

    async def _guarded(self, work: Callable[[], Awaitable[None]]) -> None:
        """Do the work and never raise: a fault pauses this campaign, and no other."""
        if self.stopped:
            return
        self.busy, failed = True, True
        try:
            try:
                await work()
                failed = False
            except (StorageFailure, Locked):
                raise
            except Unreachable as error:
                self._last_read = None
                trouble = Message("reason.trying_again", problem=error.message)
                await self.transact(lambda session: session.update(trouble=trouble))
            except Exception as error:
                reason = explanation(error)
                await self.transact(lambda session: session.pause(reason))
                failed = False
        except Exception as error:  # not even the pause could be stored
            self.stopped, self._reported = not isinstance(error, Locked), ""
            thread = self.status.thread if self.status else str(self.entry.thread)
            need = Need(NeedKind.BROKEN if self.stopped else NeedKind.TROUBLE, explanation(error))
            self._report(CampaignStatus(self.entry.name, thread, (need,)))
        finally:
            self.polling.tried(failed=failed)
            self.busy = False

    def _restore_pace(self, session: Session) -> None:
        row, host = session.row, session.address.host
        queue = self._throttle[host]
        if row.tried_at:
            queue.note_earlier_post(session.now - row.tried_at)
        queue.least_interval = max(queue.least_interval, row.learned.get("interval", 0))
        if row.rest_until:
            self._client.visitor.rest(host, row.rest_until)
        if address_of(session.store, self.entry) is None:
            session.update(paused=None)  # a new thread, or a mended URL, deserves a try
            return
        if row.paused and row.paused.key == "reason.refused.moved":
            session.update(paused=session.new_address and row.paused)
        self._share_traffic(session)

    def _share_traffic(self, session: Session) -> None:
        address = session.address
        if session.thread.limits.in_a_row:
            seen = in_a_row.traffic_in(session)
            self._throttle[address.host].traffic[address.board][self.entry.name] = seen

    async def _tick(self) -> None:
        while (errand := await self._next_errand()) and await self._run(errand):
            if self.stopped:
                return
        if errand is None:
            self._last_read, self._resettle = None, False

    async def _next_errand(self) -> _Errand | None:
        if await asyncio.get_running_loop().run_in_executor(self._worker, self._has_news):
            self._looked = await self.transact(lambda c: (c.store.changes(), self._look(c)))
        return self._looked[1]

    def _has_news(self) -> bool:
        self._reread_file()
        return not self._store or self._file_is_new or self._store.changes() != self._looked[0]

    def _look(self, session: Session) -> _Errand | None:
        row, version = session.row, session.store.version()
        self._resettle |= version != self._version
        self._version = version
        resting = (row.finished or row.closed) and not session.store.unsent(None)
        if row.paused or (resting and not row.restored) or self.entry.reading == "feed":
            return None
        if destination := next_thread.destination(session):
            return _Errand(destination, Bookmark(), entering=True)
        address = session.address
        if address_of(session.store, self.entry) is None:
            return None  # a ruling is due in the thread that is being left
        return _Errand(address, session.bookmark, dropped=session.thread.ending == "dropped")

    async def _run(self, errand: _Errand) -> bool:
        """Run one errand, and say whether the board is worth reading again at once."""
        address, read_at = errand.address, datetime.now(UTC)
        if self._published is None or errand.entering:
            self._published = await self._client.limits(address)
        published, fetched = self._published, await self._fetch(errand)
        if self._last_read is None or read_at - self._last_read > self.polling.longest_gap:
            self.watching_since = fetched.at
        self._last_read = read_at
        queue, name = self._throttle[address.host], self.entry.name

        def take_step(session: Session) -> tuple[OutboxRow | None, OutboxRow | None, bool]:
            if not self._take_step(session, errand, published, fetched):
                return None, None, False
            due = sending.due(session, read_at, queue.elsewhere(address.board, name))
            # A thread that was started shows in the board's list, and not in this one.
            openers = () if session.row.next_url else session.store.unsent(PostKind.OPENER)
            sought = next(
                (row for row in openers if row.state is PostState.SENDING or row == due), None
            )
            if (
                due
                or sought
                or any(c.closes_at and not c.state.is_held for c in session.store.open_calls())
            ):
                self.polling.reset_backoff()
            return due, sought, next_thread.destination(session) is not None

        due, sought, leaving = await self.transact(take_step)
        if sought and await self._seek(address, sought):
            return True
        return leaving or (due is not None and await self._send(address, read_at, published))

    async def _fetch(self, errand: _Errand) -> Fetched:
        client, address, last = self._client, errand.address, errand.bookmark
        if errand.entering:
            return await client.fetch(address, last)
        if errand.dropped:
            return thread_list.nothing_new(client, address, last)
        whole = self.polling.wants_it_whole()
        try:
            fetched = await thread_list.fetch_or_dropped(
                client, address, Bookmark() if whole else last, last
            )
        except Gone as error:
            self._misses += 1
            if self._misses < _MOST_MISSES:
                raise Unreachable("reason.thread_missing", url=address) from error
            raise
        self._misses = 0
        if fetched.whole:
            self.polling.read_whole()
        return fetched

    def _take_step(
        self, session: Session, errand: _Errand, published: Limits, fetched: Fetched
    ) -> bool:
        """Step on what was fetched, or give False if `pbp gm` has read or moved on meanwhile."""
        destination = next_thread.destination(session)
        if errand.entering:
            usable = destination == errand.address and thread_entry.enter(
                session, errand.address, published, fetched
            )
        else:
            usable = not destination and (session.address, session.bookmark) == (
                errand.address,
                errand.bookmark,
            )
        if not usable:
            return False
        self._doubting = not self._doubting and only_shorter(session, fetched)
        if self._doubting:
            return False
        thread_entry.keep_to(session, session.limits(published))
        resettle, self._resettle = self._resettle, False
        if step(session, fetched, self.watching_since, resettle=resettle) or resettle:
            self.polling.reset_backoff()
            self._share_traffic(session)
        return True

    async def _seek(self, address: Address, opener: OutboxRow) -> bool:
        """Look for the next thread in the board's list, and say if that changes what is due."""
        found = await thread_list.seek(self._client, address, opener)

        def note(session: Session) -> bool:
            if isinstance(found, Address):
                next_thread.found(session, found)
            elif found and not session.thread.handed_over:
                next_thread.hand_over(session, found)
            else:
                return False
            return True

        return await self.transact(note)

    async def _send(self, address: Address, read_at: datetime, published: Limits) -> bool:
        entry, queue = self.entry, self._throttle[address.host]
        interval = entry.limits.get("interval", published.interval)
        chosen = entry.post_interval
        async with queue.turn(
            interval + MARGIN_SECONDS if chosen is None else chosen.total_seconds()
        ):
            elsewhere = queue.elsewhere(address.board, entry.name)

            def start(session: Session) -> tuple[str, FormPost] | None:
                still_there = session.address == address
                return sending.start(session, read_at, elsewhere) if still_there else None

            if (started := await self.transact(start)) is None:
                return False
            serial, draft = started
            reply = await self._client.post(
                address, draft.name, draft.body, draft.title, draft.mail
            )
            queue.heed(reply, interval)
            if reply.outcome is Outcome.POSTED and not draft.title:  # until it is read back
                now = self._client.visitor.clock(address.host)
                queue.traffic[address.board].setdefault(entry.name, []).append((now, True))
                del queue.traffic[address.board][entry.name][:-200]

        def record(session: Session) -> None:
            sending.take_reply(session, serial, reply, patient=queue.patient)
            if queue.least_interval:
                session.update(learned=session.row.learned | {"interval": queue.least_interval})

        await self.transact(record)
        if reply.outcome is Outcome.BUSY:
            raise Unreachable("reason.board_busy", host=address.host, said=reply.message)
        return reply.outcome in (Outcome.POSTED, Outcome.FULL)

    async def transact(self, work: Callable[[Session], T]) -> T:
        """Do the work in one transaction, on the worker thread."""
        now = datetime.now(UTC)

        def on_the_worker() -> tuple[T, str, CampaignStatus | None, list[Message]]:
            if self._store is None:
                self._store = Store(self._database)
                enrol(self._store, self.file, self._seed)
            with loaded(self._store, self.entry, self.file, now) as session:
                session.settings_problem = self._settings_problem
                if self._file_is_new:
                    session.remember_wording()
                result = work(session)
                if until := self._client.visitor.resting_until(self.entry.thread.host):
                    session.update(rest_until=until)
                if self._store.changes() == self._reported and not self._file_is_new:
                    return result, self._reported, None, []
                unlogged = [alert for alert in self._store.alerts() if not alert.logged]
                for alert in unlogged:
                    self._store.save(replace(alert, logged=True))
                status, self._file_is_new = status_of(session), False
                return result, self._store.changes(), status, [each.message for each in unlogged]

        loop = asyncio.get_running_loop()
        result, self._reported, status, alerts = await loop.run_in_executor(
            self._worker, on_the_worker
        )
        for alert in alerts:
            log(Message("need.alert_line", campaign=self.entry.name, alert=alert))
        if status:
            self._report(status)
        return result

    def _report(self, status: CampaignStatus) -> None:
        """Log each need as it arises. An alert has been logged by itself, and only once."""
        old, self.status = self.status, status
        before, now = (
            [need for need in each.needs if need.kind is not NeedKind.ALERTS] if each else []
            for each in (old, status)
        )
        for need in (need for need in now if need not in before):
            log(status.line(need))
        eased = old is None or old.state is not status.state or (before and not now)
        if eased and set(now) <= set(before):
            log(status.line(next(iter(now), None)))
        if status.call and (old is None or old.call != status.call):
            log(Message("need.call_line", campaign=status.name, post=status.call))
