"""Seeing the end of a thread come, and preparing the next. `arriving` takes play there."""

from pbp.boards.address import Address
from pbp.boards.dialects import DIALECTS
from pbp.boards.lines import Ending
from pbp.host import outbox
from pbp.host.calls.open_call import is_signed
from pbp.host.play import opening_mark, where_things_stand
from pbp.host.session import Campaign, address_of
from pbp.render.layout import Passage, lay_out
from pbp.render.titles import next_title

_MOST_DROPPED = 3
_POSTS_IN_HAND = 20
_LONG_POSTS_IN_HAND = 8


def is_near(campaign: Campaign, margins: float = 1) -> bool:
    """Whether the thread is within so many margins of its limit of posts or of size.

    One that is well past a limit shows that the board's is another.
    """
    thread = campaign.thread
    limits, most_bytes = thread.limits, thread.limits.thread_size * 1024
    posts = min(_POSTS_IN_HAND, max(limits.posts // 10, 2))
    size = min(_LONG_POSTS_IN_HAND * limits.size, most_bytes // 5)
    return -posts <= limits.posts - thread.last <= posts * margins or (
        bool(most_bytes)
        and -max(size, 2 * limits.size) <= most_bytes - thread.size <= size * margins
    )


def destination(campaign: Campaign) -> Address | None:
    """The thread to enter now, if there is one."""
    if campaign.holds_an_answer:
        return None  # a reader's answer must not be left behind
    if address_of(campaign.store, campaign.entry) is None:
        return campaign.entry.thread
    if campaign.row.next_url and (campaign.thread.ending or not campaign.store.unsent("link")):
        return Address.parse(campaign.row.next_url, campaign.entry.dialect)
    return None


def ended(campaign: Campaign, ending: Ending) -> None:
    thread = campaign.thread
    if thread.ending:
        return
    thread.ending = ending
    campaign.store.save(thread)
    campaign.journal("ending", ending=ending)
    if ending == "stopped" and not campaign.row.next_url and _goes_on(campaign):
        hand_over(campaign, "the thread was stopped")
        move = f"pbp gm {campaign.entry.name} move URL"
        outbox.pause(
            campaign, f"the thread takes no more posts; if play is welcome elsewhere, `{move}`"
        )
    prepare(campaign)


def hand_over(campaign: Campaign, why: str) -> None:
    """The next thread is for the GM to start, or to find."""
    thread = campaign.thread
    thread.handed_over = why
    campaign.store.save(thread)


def _goes_on(campaign: Campaign) -> bool:
    return not (campaign.row.finished or campaign.row.closed) or bool(campaign.store.unsent())


def _is_time(campaign: Campaign) -> bool:
    """Best between an answer and the next call, when nobody is left talking to the old thread."""
    if campaign.thread.ending:
        return _goes_on(campaign)
    if campaign.row.finished or campaign.row.closed or not is_near(campaign):
        return False
    calls = campaign.store.posted_calls()
    return not calls or is_near(campaign, 0.25 if all(c.terms.one_post for c in calls) else 0)


def prepare(campaign: Campaign) -> None:
    """Draft the next thread's first post when it is time, and keep that draft true."""
    opener = next(iter(campaign.store.unsent("opener")), None)
    if opener and not _goes_on(campaign) and opener.state != "sending":
        outbox.withdraw(campaign, opener)
    elif campaign.row.next_url or not (opener or _is_time(campaign)):
        return
    elif opener is None:
        thread = campaign.thread
        opener = outbox.add(campaign, _opening_post(campaign), "opener")
        title, wording = thread.title or campaign.file.title, campaign.file.wording
        opener.title = next_title(title, wording.say("notice.second_part"), thread.limits)
        campaign.store.save(opener)
        if why := thread.handed_over or _not_for_the_bot(campaign):
            hand_over(campaign, why)
    elif opener.state == "draft":
        passages = [(passage.text, passage.tag) for passage in _opening_post(campaign)]
        if passages != opener.passages:
            opener.passages = passages
            campaign.store.save(opener)


def _not_for_the_bot(campaign: Campaign) -> str | None:
    if campaign.entry.posting == "paste" or not DIALECTS[campaign.address.dialect].starts_threads:
        return "the thread is at its end" if campaign.thread.ending else "the thread is nearly full"
    if campaign.row.restored:
        return "the backup does not know where play went on"
    endings = [thread.ending for thread in campaign.store.threads()[-_MOST_DROPPED:]]
    if endings == ["dropped"] * _MOST_DROPPED:
        return f"{_MOST_DROPPED} threads in a row have vanished, so the board may be removing them"
    posts = campaign.store.posts(campaign.thread)[1:]
    ours = {row.post for row in campaign.store.posted_in(campaign.thread)}
    if len(campaign.store.threads()) > 1 and all(
        post.number in ours or is_signed(campaign, post) for post in posts
    ):
        return "the thread ended without a post from a reader"  # or it could go on for ever
    return None


def link_back(campaign: Campaign, address: Address) -> Passage:
    return campaign.notice("continued", url=address)


def _opening_post(campaign: Campaign) -> list[Passage]:
    """With as much of the state of play as one post holds."""
    standing = where_things_stand(campaign)
    lines = standing.text.split("\n")
    for count in range(len(lines), 0, -1):
        part = standing if count == len(lines) else Passage("\n".join(lines[:count]))
        passages = [link_back(campaign, campaign.address), part, opening_mark(campaign)]
        if len(laid_out := lay_out(passages, campaign.thread.limits)) == 1:
            return laid_out[0]
    return lay_out([link_back(campaign, campaign.address)], campaign.thread.limits)[0]


def found(campaign: Campaign, address: Address) -> None:
    """The next thread exists. Play moves once the old one has its link, if it can have one."""
    thread = campaign.thread
    campaign.update(next_url=str(address))
    outbox.withdraw(campaign, *campaign.store.unsent("link"))
    posts = campaign.entry.posting != "paste" and campaign.entry.accept_terms
    if posts and not (thread.ending or campaign.row.restored):
        link = outbox.add(campaign, [link_forward(campaign, address)], "link")
        outbox.release(campaign, link)


def link_forward(campaign: Campaign, address: Address) -> Passage:
    return campaign.notice("moved", url=address)
