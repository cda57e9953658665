"""What a revision would change, as the GM is shown it before agreeing."""

import difflib
from collections import Counter

from pbp.host.calls import orders
from pbp.host.gm.committing import Proposal, changes_told
from pbp.host.play import question_text
from pbp.host.session import Session
from pbp_engine.asks import Who


class SecretLine(str):
    """The thread will not see this line of a difference."""

    is_secret = True


def _changed_lines(session: Session, proposal: Proposal, *, secrets: bool) -> list[str]:
    """Compare the story from where it changes, the state and the open question."""
    revision, game, wording = proposal.revision, session.file.game, session.file.wording
    records = session.record, session.record.with_answers(revision.answers)
    runs, stories = (revision.before, revision.after), revision.difference(secrets=secrets)
    views = []
    for progress, story, record in zip(runs, stories, records, strict=True):
        is_for_the_gm = progress.question is not None and progress.question.who is Who.GM
        texts = [wording.tell(told.event) for told in story]
        texts.append((game.gm_view if secrets else game.public_view)(progress.state, wording))
        texts += [question_text(session, progress)] if secrets or not is_for_the_gm else []
        if secrets:
            texts += (order.typed for order in orders.waiting(session, progress, record).values())
        views.append("\n".join(texts).split("\n"))
    return [
        line for line in difflib.ndiff(views[0], views[1]) if line[0] in "+-" and line[1:].strip()
    ]


def difference(session: Session, proposal: Proposal) -> list[str]:
    """Give the lines that go, after a -, and those that come, after a +. Secrets come last."""
    told = (line for each in changes_told(session, proposal) for line in each.text.split("\n"))
    public = [f"+ {line}" for line in told if line.strip()]
    public += _changed_lines(session, proposal, secrets=False)
    shown, lines = Counter(public), public
    for line in _changed_lines(session, proposal, secrets=True):
        shown[line] -= 1
        if shown[line] < 0:
            lines.append(SecretLine(line))
    return lines
