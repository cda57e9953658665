"""Taking in what a poll brought: storing it, and finding the bot's own posts in it."""

from pbp.anchors.form import Kind
from pbp.anchors.resolver import Verdict
from pbp.boards.client import Fetched
from pbp.boards.dat import parse_bytes
from pbp.dice import marks
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.by_hand import find_calls, is_free
from pbp.host.campaign import Campaign, begin
from pbp.host.cases import close_call
from pbp.host.customs import board_lacks
from pbp.host.telling import call_again, open_play, opening_mark, where_things_stand, withdraw_call
from pbp.post import Limits, Post
from pbp.store.rows import CallRow, OutboxRow, ThreadRow


def enter_thread(campaign: Campaign, limits: Limits) -> None:
    """Start in the configured thread, or move to it from the one before."""
    first = campaign.store.thread() is None
    for call in (call for call in campaign.store.open_calls() if call.written):
        close_call(campaign, call)  # its targets were posts of the thread before
    campaign.store.save(ThreadRow(str(campaign.entry.thread), limits))
    campaign.journal("thread", url=str(campaign.entry.thread))
    if first:
        begin(campaign)
        open_play(campaign)
    elif campaign.store.last_sent() is not None:
        for row in campaign.store.unsent():  # what the old thread never showed goes to the new
            row.state, row.tries, row.body = "draft", 0, None
            campaign.store.save(row)
        kept, _ = outbox.take_back(campaign, ())
        voided = withdraw_call(campaign)
        lead = [campaign.notice("continued"), *kept, *voided, where_things_stand(campaign)]
        call_again(campaign, *lead, opening_mark(campaign))


def take_in(campaign: Campaign, fetched: Fetched) -> None:
    thread = campaign.thread
    rewritten = campaign.store.put_lines(thread, fetched.first, fetched.lines)
    known = thread.lines
    mark = fetched.bookmark
    if (thread.size, thread.last_line) != (mark.size, mark.last_line):
        thread.size, thread.lines, thread.last_line = mark.size, mark.lines, mark.last_line
        campaign.store.save(thread)
    posts = campaign.store.posts(thread, 1 if rewritten else known + 1)
    if rewritten:
        campaign.journal("rewrite", lines=mark.lines)
        _find_call_again(campaign, posts)
    for post in posts:
        _recognise(campaign, post, fresh=post.number > known)
    if is_free(campaign):
        find_calls(campaign, [post for post in posts if post.number > known], first_read=not known)
    if thread.id == 1 and not known and (lack := board_lacks(campaign.entry, posts)):
        raise Failure(f"{lack}, and restart")
    if is_full(thread) and not (campaign.row.finished and not campaign.store.unsent()):
        outbox.pause(campaign, outbox.THREAD_CLOSED)


def is_full(thread: ThreadRow) -> bool:
    """Whether it ends in one of the board's closing lines."""
    return thread.lines > 0 and parse_bytes(thread.lines, thread.last_line) is None


def _drafts_in(campaign: Campaign, post: Post) -> list[OutboxRow]:
    """Those whose serials it shows: a GM may paste several into one post."""
    rows = (campaign.store.by_serial(serial) for serial in marks.serials(post.body)[:50])
    return [row for row in rows if row]


def _recognise(campaign: Campaign, post: Post, *, fresh: bool) -> None:
    rows = _drafts_in(campaign, post)
    for row in (row for row in rows if row.post is None):  # a second copy opens nothing
        row.thread, row.post = campaign.thread.id, post.number
        was_withdrawn = row.state == "withdrawn"
        row.state = "withdrawn" if was_withdrawn else "sent"
        campaign.store.save(row)
        call = campaign.store.open_call()
        if was_withdrawn:
            _disown(campaign, post)
        elif call and call.id == row.call:
            _open(campaign, call, post)
    last = campaign.store.last_posted_call()
    if fresh and last and last.state == "settled" and last.thread == campaign.thread.id:
        campaign.store.put_verdicts(last, [Verdict(post.number, Kind.OWN if rows else Kind.LATE)])


def _disown(campaign: Campaign, post: Post) -> None:
    """The GM has pasted a draft that was copied before it was withdrawn."""
    outbox.queue(campaign, [campaign.notice("stale", post=post.number)])
    if campaign.row.seed in post.body and not campaign.row.finished:
        outbox.pause(
            campaign, f"post {post.number} shows the seed, so readers can foresee each draw"
        )


def _open(campaign: Campaign, call: CallRow, post: Post) -> None:
    call.thread, call.post = campaign.thread.id or 0, post.number
    call.opened_at = post.time or campaign.now
    campaign.store.save(call)
    if call.dice and any(campaign.key in text for text in (post.name, post.mail, post.body)):
        call_again(campaign, campaign.notice("key_shown"))
    elif call.dice in ("comma", "seconds") and (lack := board_lacks(campaign.entry, [post])):
        outbox.pause(campaign, f"{lack}, restart, and `recall` the call once it has resumed")


def _find_call_again(campaign: Campaign, posts: list[Post]) -> None:
    """After a deletion, later posts may have other numbers. What is settled stands."""
    call = campaign.store.open_call()
    if call is None or call.post is None:
        return
    for post in posts:
        if any(row.call == call.id for row in _drafts_in(campaign, post)):
            call.post = post.number
            campaign.store.save(call)
            campaign.store.forget_verdicts(call)
            return
    call_again(campaign, campaign.notice("call_lost"))
