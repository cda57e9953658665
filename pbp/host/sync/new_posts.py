"""Taking in what a poll brought."""

from pbp.anchors.model.form import Kind
from pbp.anchors.resolver import Verdict
from pbp.boards.lines import Fetched
from pbp.host import outbox
from pbp.host.calls.written import find_calls, is_free
from pbp.host.session import Campaign
from pbp.host.settings.customs import bots_unwelcome
from pbp.host.sync.catch_up import is_from_the_future
from pbp.host.sync.deletions import reconcile
from pbp.host.sync.own_posts import recognise
from pbp.post import Post


def only_shorter(campaign: Campaign, fetched: Fetched) -> bool:
    """Whether it lacks the last posts and nothing else, as a cache's old copy does."""
    if not fetched.whole or fetched.bookmark.last >= campaign.thread.last:
        return False
    return campaign.store.lines(campaign.thread)[: len(fetched.lines)] == fetched.lines


def take_in(campaign: Campaign, fetched: Fetched) -> bool:
    """True if the thread has changed."""
    thread, fresh, mark = campaign.thread, fetched.lines, fetched.bookmark
    first_read = thread.last < 0
    stored = campaign.store.lines(thread) if fetched.whole else []
    if fresh == stored and mark == campaign.bookmark:
        return False
    thread.size, thread.last, thread.last_line = mark.size, mark.last, mark.last_line
    thread.title = fetched.title or thread.title
    campaign.store.save(thread)
    if fresh[: len(stored)] == stored:
        fresh = fresh[len(stored) :]
        campaign.store.add_lines(thread, fresh)
    else:
        fresh = reconcile(campaign, stored, fresh)

    posts = [post for line in fresh if (post := line.post())]
    for post in posts:
        if campaign.row.restored or is_from_the_future(campaign, post):
            campaign.update(restored=True)  # and `rejoining` finds the bot's posts
            break
        _note(campaign, post)
    if is_free(campaign) and not campaign.row.restored:
        find_calls(campaign, posts, first_read=first_read)
    if first_read and (why := bots_unwelcome(campaign.entry, posts)):
        outbox.pause(campaign, why)
    return True


def _note(campaign: Campaign, post: Post) -> None:
    own = recognise(campaign, post)
    if not own:
        campaign.update(crowded=0)
    last = campaign.store.last_posted_call()
    if last and last.state == "settled" and last.thread == campaign.thread.id:
        campaign.store.put_verdicts(last, [Verdict(post.number, Kind.OWN if own else Kind.LATE)])
