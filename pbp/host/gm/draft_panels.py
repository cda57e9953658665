"""What a campaign's screen shows of its drafts, its story queue and its next thread."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from pbp.boards.dialect import FormPost
from pbp.boards.text import as_shown, usage
from pbp.errors import Failure
from pbp.host.delivery import pasting
from pbp.host.gm import draft_operations
from pbp.host.gm.book_panels import Foreseen
from pbp.host.gm.drafted import DraftedCall, drafted_calls, drafted_orders
from pbp.host.outbox import pages, pairs, story
from pbp.host.session import Session
from pbp.host.sync import next_thread
from pbp.messages import Message
from pbp.render.layout import STORY, Passage, lay_out
from pbp.store.rows import OutboxRow, PostKind, PostState

PAGES_SHOWN = 20
_LATER_DRAFTS = 30


class Usage(NamedTuple):
    limit: str
    used: int
    most: int


class Preview(NamedTuple):
    form: FormPost
    shown: str
    """The body as the board will show it."""
    usage: list[Usage]
    new_name: bool
    """True if the name field differs from that of the GM's post before."""
    serial: str | None
    """A post that is only story round a draft has none."""


@dataclass
class DraftsPanel:
    texts: list[str]
    """The bot's part of the first drafts."""
    count: int
    has_story: bool
    calls: list[DraftedCall]
    orders: list[Foreseen]
    told: str = ""
    call: str = ""
    """These two are the bot's parts that the GM is writing round."""
    previews: list[Preview] = field(default_factory=list)
    problem: Message | None = None
    by_hand: bool = False
    """True if the GM has to copy the next draft into the thread."""
    copied: bool = False
    objection: Message | None = None
    not_before: datetime | None = None
    progress: Message | None = None
    """How far the bot has got with the next draft, once that has been released."""
    can_release: bool = False
    can_discard: bool = False
    can_split: bool = False
    can_join: bool = False


def _previews(session: Session, row: OutboxRow | None) -> list[Preview]:
    limits, forms = session.thread.limits, story.preview(session, row)
    kept = [bool(forms) and pasting.keeps_its_name(session, forms[0])]
    kept += (one.name == other.name for one, other in pairwise(forms))
    return [
        Preview(
            form,
            as_shown(form.body, limits.measure),
            [Usage(k, n, getattr(limits, k)) for k, n in usage(form.body, limits.measure).items()],
            not same_name,
            row.serial if row and row.serial in form.body else None,
        )
        for form, same_name in zip(forms, kept, strict=False)
    ]


def _is_sent_by_the_bot(session: Session) -> bool:
    entry = session.entry
    return entry.posts_by_itself and not session.row.paused


def _progress(session: Session, row: OutboxRow) -> Message:
    campaign = session.row
    is_left_behind = session.thread.ending and row.kind is not PostKind.OPENER
    is_held = campaign.trouble or campaign.restored or is_left_behind or row.kind is PostKind.DETAIL
    if _is_sent_by_the_bot(session) and not is_held:
        return Message("console.going_out")
    sent_once = row.state is PostState.SENDING
    return Message("console.may_be_out") if sent_once else Message("console.held_back")


def _text(passages: list[Passage]) -> str:
    return "\n".join(passage.text for passage in passages).strip("\n")


def drafts_panel(session: Session) -> DraftsPanel:
    rows = draft_operations.in_line(session)
    row = next(iter(rows), None)
    panel = DraftsPanel(
        [each.text.strip("\n") for each in rows[:_LATER_DRAFTS]],
        len(rows),
        any(session.store.scraps().values()),
        drafted_calls(session),
        drafted_orders(session),
    )
    try:
        panel.previews = _previews(session, row)
    except Failure as error:
        panel.problem = error.message
    is_a_detail = row is not None and row.kind is PostKind.DETAIL
    is_pasted = session.entry.posting == "paste"
    panel.by_hand = is_pasted or bool(row and (is_a_detail or not _is_sent_by_the_bot(session)))
    if session.thread.ending and panel.by_hand and not (row and row.title):
        panel.by_hand, panel.objection = False, Message("console.for_the_next_thread")
    elif panel.by_hand and panel.previews:
        panel.objection = pasting.objection(session, row, len(panel.previews))
        panel.not_before = pasting.not_before(session)
    if row is None:
        return panel
    following = None if session.entry.calls_apart else pairs.call_after(session, row)
    panel.told, panel.call = map(_text, pairs.parts_of(row))
    panel.call = following.text.strip("\n") if following else panel.call
    panel.copied, is_a_draft = row.copied, row.state is PostState.DRAFT
    panel.progress = None if is_pasted or is_a_draft else _progress(session, row)
    panel.can_release = bool(panel.previews) and is_a_draft and _is_sent_by_the_bot(session)
    panel.can_discard = not (
        row.title or row.state is PostState.SENDING or draft_operations.is_needed(row)
    )
    panel.can_split, panel.can_join = pairs.is_joined(row), pairs.can_join(session, row)
    return panel


class NextThreadPanel(NamedTuple):
    first_post: str
    is_left_out: bool
    """True if the GM's words are too long for the first post."""
    opener: Preview | None
    """This is the first post, once the GM has to start the thread."""
    can_stay: bool


def next_thread_panel(session: Session) -> NextThreadPanel:
    thread, words = session.thread, next_thread.first_post(session)
    opener = next(iter(session.store.unsent(PostKind.OPENER)), None)
    is_due = opener is not None and thread.handed_over is not None
    return NextThreadPanel(
        words,
        bool(words) and not next_thread.has_room_for(session, words),
        _previews(session, opener)[0] if is_due else None,
        is_due and not thread.ending,
    )


class StoryPage(NamedTuple):
    number: int
    text: str
    posts: int


class QueuePanel(NamedTuple):
    size: int
    pages: list[StoryPage]
    firsts: range
    """The queue is shown a stretch at a time, and each begins at one of these pages."""
    on_their_way: int


def queue_panel(session: Session, first: int = 1) -> QueuePanel:
    texts, limits = session.store.pages(), session.thread.limits
    firsts = range(1, len(texts) + 1, PAGES_SHOWN)
    start = max((each for each in firsts if each <= first), default=1)
    shown = [
        StoryPage(number, text, len(lay_out([Passage(text, STORY)], limits)))
        for number, text in enumerate(texts[start - 1 :][:PAGES_SHOWN], start)
    ]
    return QueuePanel(len(texts), shown, firsts, len(pages.on_their_way(session)))
