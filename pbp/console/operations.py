"""What each form does. They call the functions that `pbp gm` calls."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pbp.boards.saved import parse_saved
from pbp.errors import BadInput, Failure
from pbp.host.gm import controls, revisions, rulings
from pbp.host.gm.revisions import Proposal
from pbp.host.gm.withholding import withhold
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.host.settings.config import parse_duration
from pbp.host.sync import pasted_thread
from pbp.render import mlt


class Stale(Failure):
    """Its text names what has changed since the page showed it."""


@dataclass(frozen=True)
class Form:
    fields: Mapping[str, str]
    file: bytes = b""
    file_name: str = ""

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def number(self, name: str) -> int | None:
        if not re.fullmatch(r"\d{0,7}", self[name]):
            raise BadInput(f"{self[name][:20]!r} is no number")
        return int(self[name]) if self[name] else None

    @property
    def digest(self) -> str:
        return _digest([sorted(self.fields.items()), hashlib.sha256(self.file).hexdigest()])


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def stamps(session: Session) -> dict[str, str]:
    """Of what the GM is looking at. A form is refused if the part that it is about has changed."""
    calls = [(c.id, c.post, c.hold, c.held_post) for c in session.store.open_calls()]
    return {
        "call": _digest(calls),
        "draft": _digest([(row.id, row.state, row.text) for row in session.store.unsent(None)]),
        "queue": _digest(session.store.pages()),
        "play": _digest([session.row.paused, session.row.closed]),
    }


def _release(session: Session, form: Form) -> None:
    controls.release(session, everything=bool(form["all"]))


def _keep_as_page(session: Session, form: Form) -> None:
    story.add(session, ["\n".join(filter(None, session.store.scraps().values()))])
    story.write(session, before="", after="")


def _rule(session: Session, form: Form) -> None:
    answer = form["option"] or form["answer"] or None
    rulings.rule(session, answer, form.number("post"), form.number("call"))


def _extend(session: Session, form: Form) -> None:
    try:
        length = parse_duration(f"{form['minutes']}m")
    except ValueError:
        raise BadInput(f"{form['minutes'][:20]!r} is no number of minutes") from None
    rulings.extend(session, length, form.number("call"))


def _feed(session: Session, form: Form) -> None:
    pasted_thread.feed(
        session, parse_saved(form.file or form["text"].encode(), form.file_name or "the text")
    )


class Operation(NamedTuple):
    about: str
    do: Callable[[Session, Form], object]
    reads_first: bool = False
    """It ends a call, which must not be one that somebody has just answered."""
    loses: Callable[[Session, Form], str] | None = None
    """The text that it throws away, which the GM is shown first."""


OPERATIONS = {
    "release": Operation("draft", _release),
    "discard": Operation(
        "draft", lambda c, f: controls.discard(c), loses=lambda c, f: controls.discardable(c).text
    ),
    "keep": Operation("", _keep_as_page),
    "import": Operation("", lambda c, f: story.add(c, mlt.read(f.file, f.file_name))),
    "send": Operation("queue", lambda c, f: story.send(c, f.number("count") or 1)),
    "raise": Operation("queue", lambda c, f: story.move_up(c, f.number("page") or 0)),
    "drop": Operation(
        "queue",
        lambda c, f: story.drop(c, f.number("page") or 0),
        loses=lambda c, f: story.page(c, f.number("page") or 0),
    ),
    "rule": Operation("call", _rule),
    "pass": Operation("call", lambda c, f: rulings.rule_out(c, f.number("post"), f.number("call"))),
    "count": Operation("call", lambda c, f: rulings.count(c, f.number("call")), True),
    "extend": Operation("call", _extend),
    "dismiss": Operation("call", lambda c, f: rulings.dismiss(c, f.number("call"))),
    "recall": Operation("call", lambda c, f: rulings.recall(c), True),
    "roll": Operation("", lambda c, f: controls.roll(c, f["dice"])),
    "close": Operation("play", lambda c, f: controls.close(c), True),
    "end": Operation("play", lambda c, f: controls.end(c), True),
    "pause": Operation("play", lambda c, f: controls.pause(c)),
    "resume": Operation("play", lambda c, f: controls.resume(c)),
    "seen": Operation("", lambda c, f: controls.read_alerts(c)),
    "withhold": Operation(
        "", lambda c, f: withhold(c, f.number("post") or 0, undo=bool(f["undo"]))
    ),
    "feed": Operation("", _feed),
}


def _edit(session: Session, form: Form) -> Proposal:
    """Only what the GM has changed, as an edit holds from the start of the step."""
    keys = (name.removeprefix("set.") for name in form.fields if name.startswith("set."))
    typed = [
        f"{key}={form[f'set.{key}']}" for key in keys if form[f"set.{key}"] != form[f"was.{key}"]
    ]
    typed += filter(None, [form["other"]])
    if not typed:
        raise BadInput("no value has been changed")
    return revisions.set_values(session, form["party"], [revisions.setting(each) for each in typed])


REVISIONS: dict[str, Callable[[Session, Form], Proposal]] = {
    "undo": lambda c, f: revisions.undo(c, f["place"] or None),
    "undo_edit": lambda c, f: revisions.undo_edit(c),
    "overrule": lambda c, f: revisions.overrule(c, f["place"], f["answer"]),
    "edit": _edit,
    "reload": lambda c, f: revisions.reload(c),
    "insert": lambda c, f: revisions.insert(c, f["scene"], [f["one"], f["other"]]),
    "skip": lambda c, f: revisions.skip(c, f["step"] or None),
}


def perform(session: Session, form: Form) -> tuple[list[str], str] | None:
    """A revision or a loss is proposed first: this gives its difference, and what confirms it."""
    if propose := REVISIONS.get(form["do"]):
        proposal = propose(session, form)
        changes = revisions.difference(session, proposal)
        if not form["confirmed"]:
            return changes, _digest(changes)
        if form["confirmed"] != _digest(changes):
            raise Stale("past")
        revisions.commit(session, proposal)
        return None
    if (operation := OPERATIONS.get(form["do"])) is None:
        raise BadInput(f"there is no operation {form['do'][:20]!r}")
    if operation.about and form[f"{operation.about}_seen"] != stamps(session)[operation.about]:
        raise Stale(operation.about)
    if operation.loses and not form["confirmed"]:
        return [f"- {line}" for line in operation.loses(session, form).split("\n") if line], "yes"
    operation.do(session, form)
    return None
