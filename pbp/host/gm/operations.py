"""The table of all that a GM can do to a campaign. The console and `pbp gm` both run it."""

from collections.abc import Callable
from dataclasses import fields, replace

from pbp.games.call_text import Fields
from pbp.host.calls import orders
from pbp.host.gm import (
    book_operations,
    call_operations,
    call_terms,
    committing,
    differences,
    draft_operations,
    needs,
    plans,
    play_operations,
    revisions,
    threads,
    withholding,
)
from pbp.host.gm.operation import Argument, ArgumentKind, Operation, Subject, Upload
from pbp.host.outbox import pages, story
from pbp.host.session import Session
from pbp.messages import Message
from pbp.render import mlt
from pbp_engine.books.orders import Order

_CALL = Argument("call", ArgumentKind.NUMBER, option="call")
_POST = Argument("number", ArgumentKind.NUMBER, option="post", least=1)
_PAGE = Argument("number", ArgumentKind.NUMBER, required=True, least=1)
_ANSWER = Argument("answer", ArgumentKind.TEXT)
_PLACE = Argument("place", ArgumentKind.WORD)
_WORDS = Argument("words", ArgumentKind.STORY, required=True)
_FILE = Argument("file", ArgumentKind.UPLOAD, required=True)
_CAMP = Argument("subject", ArgumentKind.WORD, required=True, placeholder="CAMP")


def _loss_of(text_of: Callable[..., str]) -> Callable[..., list[str]]:
    def changes(session: Session, **values: object) -> list[str]:
        return [f"- {line}" for line in text_of(session, **values).split("\n") if line]

    return changes


def _revision(
    name: str, propose: Callable[..., committing.Proposal], *arguments: Argument
) -> Operation:
    """An operation that winds play back, changes the record and plays forward again."""
    return Operation(
        name,
        lambda session, **values: committing.commit(session, propose(session, **values)),
        arguments,
        reads_first=True,
        changes=lambda session, **values: differences.difference(
            session, propose(session, **values)
        ),
    )


def _confirmed_order(
    name: str, make: Callable[..., Order | committing.Proposal], *arguments: Argument
) -> Operation:
    """An operation that shows what it would make of the sheets, and then gives its order."""

    def run(session: Session, **values: object) -> None:
        if isinstance(made := make(session, **values), committing.Proposal):
            committing.commit(session, made)
        else:
            orders.give_order(session, made)

    def changes(session: Session, **values: object) -> list[str]:
        if isinstance(made := make(session, **values), committing.Proposal):
            return differences.difference(session, made)
        return book_operations.changes_of(session, made)

    return Operation(name, run, arguments, reads_first=True, changes=changes)


def _import_pages(session: Session, file: Upload) -> None:
    pages.add(session, mlt.read(file.content, file.name, session.file.language))


def _imported_before(session: Session, file: Upload) -> Message | None:
    again = pages.were_added(session, mlt.read(file.content, file.name, session.file.language))
    return Message("story.imported_before", file=file.name) if again else None


# Drafts and the GM's own words
RELEASE = Operation(
    "release",
    draft_operations.release,
    (Argument("everything", ArgumentKind.FLAG, option="all"),),
    Subject.DRAFT,
)
DISCARD = Operation(
    "discard",
    draft_operations.discard,
    about=Subject.DRAFT,
    changes=_loss_of(lambda session: draft_operations.discardable(session).text),
    only_loses_text=True,
)
SPLIT = Operation("split", draft_operations.split, about=Subject.DRAFT)
JOIN = Operation("join", draft_operations.join, about=Subject.DRAFT)
COPIED = Operation(
    "copied",
    draft_operations.note_copy,
    (Argument("serial", ArgumentKind.WORD, required=True),),
    repeatable=True,
)
WRITE = Operation(
    "write",
    story.write,
    tuple(Argument(name, ArgumentKind.STORY) for name in ("before", "between", "after")),
    repeatable=True,
)
POST = Operation("post", story.post, (_WORDS,))
TELL = Operation("tell", pages.post_scraps)
KEEP = Operation("keep", pages.keep_as_page)
IMPORT = Operation("import", _import_pages, (_FILE,), doubt=_imported_before)
SEND = Operation("send", pages.send, (replace(_PAGE, name="count"),), Subject.QUEUE)
STOP = Operation("stop", pages.stop)
REWRITE = Operation("rewrite", pages.rewrite, (_PAGE, _WORDS), Subject.QUEUE)
RAISE = Operation("raise", pages.move_up, (_PAGE,), Subject.QUEUE)
REORDER = Operation("reorder", pages.move, (_PAGE, replace(_PAGE, name="to")), Subject.QUEUE)
DROP = Operation(
    "drop", pages.drop, (_PAGE,), Subject.QUEUE, changes=_loss_of(pages.page), only_loses_text=True
)
CLEAR = Operation(
    "clear",
    pages.clear,
    about=Subject.QUEUE,
    doubt=lambda session: Message("story.clear_sure", pages=len(session.store.pages())),
)

# The open calls
RULE = Operation("rule", call_operations.rule, (_ANSWER, _POST, _CALL), Subject.CALL)
PASS = Operation("pass", call_operations.rule_out, (_POST, _CALL), Subject.CALL)
RULE_AGAIN = Operation(
    "rule_again",
    call_operations.rule_again,
    (
        replace(_POST, required=True),
        replace(_CALL, required=True),
        _ANSWER,
        Argument("out", ArgumentKind.FLAG),
    ),
    reads_first=True,
    changes=call_operations.changes_of_ruling,
)
CALL = Operation(
    "call",
    call_terms.set_terms,
    (
        Argument("words", ArgumentKind.TEXT, placeholder="[WORDS]"),
        Argument("post", ArgumentKind.NUMBER, option="post"),
        Argument("question", ArgumentKind.NUMBER, option="question", least=1),
        *(Argument(each.name, ArgumentKind.STORY, option=each.name) for each in fields(Fields)),
    ),
    reads_first=True,
)
COUNT = Operation("count", call_operations.count, (_CALL,), Subject.CALL, reads_first=True)
EXTEND = Operation(
    "extend",
    call_operations.extend,
    (Argument("length", ArgumentKind.DURATION, required=True), _CALL),
    Subject.CALL,
)
DISMISS = Operation("dismiss", call_operations.dismiss, (_CALL,), Subject.CALL)
RECALL = Operation("recall", call_operations.recall, about=Subject.CALL, reads_first=True)
ROLL = Operation(
    "roll",
    orders.order_roll,
    (Argument("typed", ArgumentKind.TEXT, placeholder="[DICE|CHECK] [PURPOSE]"),),
    reads_first=True,
)

# The books
SET = Operation(
    "set",
    book_operations.set_values,
    (Argument("settings", ArgumentKind.SETTINGS, required=True, placeholder="SHEET.NAME=EXPR..."),),
    reads_first=True,
)
SET_FIELDS = Operation(
    "set_fields",
    book_operations.set_fields,
    (Argument("sheet", ArgumentKind.WORD, required=True), Argument("fields", ArgumentKind.FIELDS)),
    reads_first=True,
)
SHEET = _confirmed_order(
    "sheet",
    book_operations.pasted_sheets,
    _FILE,
    Argument("name", ArgumentKind.WORD),
    Argument("secret", ArgumentKind.FLAG),
)
VALUE = _confirmed_order(
    "value",
    book_operations.one_value,
    Argument("sheet", ArgumentKind.WORD, required=True),
    *(
        Argument(name, ArgumentKind.WORD)
        for name in ("name", "kind", "secrecy", "value", "min", "max")
    ),
)
UNSET = _confirmed_order(
    "unset",
    book_operations.removal,
    Argument("target", ArgumentKind.WORD, required=True, placeholder="SHEET[.NAME]"),
)
RESTYLE = _confirmed_order(
    "restyle", book_operations.status_template, Argument("template", ArgumentKind.STORY)
)
NEXT = Operation(
    "next",
    book_operations.next_turn,
    (Argument("turns", ArgumentKind.NUMBER, least=1),),
    reads_first=True,
)
BONUS = Operation(
    "bonus",
    book_operations.give_bonus,
    (Argument("typed", ArgumentKind.TEXT, required=True, placeholder="AMOUNT [REASON]"),),
    reads_first=True,
)
RECAP = Operation("recap", book_operations.post_status, reads_first=True)

# Stopping and going on
CLOSE = Operation("close", play_operations.close, about=Subject.PLAY, reads_first=True)
END = Operation("end", play_operations.end, about=Subject.PLAY, reads_first=True)
PAUSE = Operation("pause", play_operations.pause, about=Subject.PLAY)
RESUME = Operation("resume", play_operations.resume, about=Subject.PLAY)
SEEN = Operation("seen", needs.read_alerts, repeatable=True)

# The past
UNDO = _revision("undo", revisions.undo, _PLACE)
UNDO_EDIT = _revision("undo_edit", revisions.undo_edit)
OVERRULE = _revision(
    "overrule", revisions.overrule, replace(_PLACE, required=True), replace(_ANSWER, required=True)
)
EDIT = _revision(
    "edit",
    revisions.set_typed_values,
    _CAMP,
    Argument("settings", ArgumentKind.SETTINGS, required=True, placeholder="KEY=VALUE..."),
)
RELOAD = _revision("reload", revisions.reload)
INSERT = _revision(
    "insert",
    lambda session, scene, one, other, home=False: revisions.insert(
        session, scene, [one, other], at_home=home
    ),
    Argument("scene", ArgumentKind.WORD, required=True),
    replace(_CAMP, name="one"),
    replace(_CAMP, name="other"),
    Argument("home", ArgumentKind.FLAG, option="home"),
)
COMPOSE = _revision(
    "compose",
    revisions.compose,
    *(
        Argument(f"{side}{nth}", ArgumentKind.WORD, required=not nth)
        for side in ("one", "other")
        for nth in range(4)
    ),
    Argument("home", ArgumentKind.FLAG),
)
CONTRACT = _revision(
    "contract",
    revisions.contract,
    Argument("servant", ArgumentKind.WORD, required=True),
    Argument("master", ArgumentKind.WORD),
)
PLAN = Operation(
    "plan",
    plans.change_plan,
    (
        Argument("subject", ArgumentKind.WORD, required=True, placeholder="CAMP"),
        replace(_ANSWER, required=True),
    ),
    reads_first=True,
)
SKIP = _revision("skip", revisions.skip, Argument("step", ArgumentKind.WORD))

# The threads
FEED = Operation("feed", threads.feed, (_FILE,), repeatable=True)
MOVE = Operation(
    "move",
    threads.move,
    (
        Argument("url", ArgumentKind.WORD, required=True),
        Argument("sure", ArgumentKind.FLAG, option="yes"),
    ),
    reads_first=True,
    fetches=threads.to_fetch,
)
STAY = Operation("stay", threads.stay)
FIRST_POST = Operation(
    "first_post", threads.save_first_post, (Argument("words", ArgumentKind.STORY),)
)
WITHHOLD = Operation(
    "withhold",
    withholding.withhold,
    (
        Argument("number", ArgumentKind.NUMBER, required=True, placeholder="POST"),
        Argument("part", ArgumentKind.NUMBER, option="thread"),
        Argument("undo", ArgumentKind.FLAG, option="undo"),
        Argument("with_quotes", ArgumentKind.FLAG, option="quotes"),
    ),
)

OPERATIONS = {
    operation.name: operation
    for operation in (
        *(RELEASE, DISCARD, SPLIT, JOIN, COPIED, WRITE, POST, TELL),
        *(KEEP, IMPORT, SEND, STOP, REWRITE, RAISE, REORDER, DROP, CLEAR),
        *(RULE, PASS, RULE_AGAIN, CALL, COUNT, EXTEND, DISMISS, RECALL, ROLL),
        *(SET, SET_FIELDS, SHEET, VALUE, UNSET, RESTYLE, NEXT, BONUS, RECAP),
        *(CLOSE, END, PAUSE, RESUME, SEEN),
        *(UNDO, UNDO_EDIT, OVERRULE, EDIT, RELOAD, INSERT, COMPOSE, CONTRACT, PLAN, SKIP),
        *(FEED, MOVE, STAY, FIRST_POST, WITHHOLD),
    )
}
