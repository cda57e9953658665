"""The migration to format 2, which stores reasons as messages and a call's state in one column."""

import json
import re

from sqlite_utils import Database

from pbp.messages import Message

_CHANGES = (
    # JSON: the GM's own templates as they last could be read. Null until they have been.
    "alter table campaign add column templates text",
    # Whether its thread may hold posts from before the `ask` and `play` marks.
    "alter table campaign add column began_unmarked integer not null default 1",
    "alter table alert rename column text to message",
    "update call set state = hold where state = 'open' and hold is not null",
    "alter table call drop column hold",
)
_REASONS = (
    ("campaign", "paused"),
    ("campaign", "trouble"),
    ("thread", "handed_over"),
    ("alert", "message"),
)
_SAID = r" \((?P<said>.*)\)"
SENTENCES = {
    "reason.by_gm": "you paused it",
    "reason.lost_database": r"post (?P<post>\d+) opens a campaign that (?P<path>.+) does not .+",
    "reason.thread_stopped": r"the thread takes no more posts; .+`pbp gm (?P<campaign>\S+) move.+",
    "reason.seed_shown": r"post (?P<post>\d+) shows the seed, .+",
    "reason.diverged": r"the backup could follow the thread only as far as post (?P<post>\d+), .+",
    "reason.keeps_deleting": "the board keeps deleting the bot's posts; .+",
    "reason.never_showed": r"a post was sent (?P<tries>\d+) times and never showed in the thread",
    "settings.looks_like_eddist": "the board looks like eddist, .+",
    "reason.refused.confirm": "the board keeps asking for confirmation" + _SAID,
    "reason.refused.too_soon": "the board keeps saying that it is too soon; [^(]+" + _SAID,
    "reason.refused.duplicate": "the board took the post for a duplicate" + _SAID,
    "reason.refused.over_limit": "the post is over a limit [^(]+" + _SAID,
    "reason.refused.captcha": "the board wants a captcha solved" + _SAID,
    "reason.refused.banned": "the board has banned this address, or is about to" + _SAID,
    "reason.refused.plainly": "the board refused the post" + _SAID,
    "reason.refused.unknown": "the board answered with a page that pbp does not know" + _SAID,
    "reason.crowded": "the board allows no more posts in a row; .+",
    "reason.saving_room": "the board allows few posts in a row, .+",
    "reason.handover.stopped": "the thread was stopped",
    "reason.handover.ended": "the thread is at its end",
    "reason.handover.nearly_full": "the thread is nearly full",
    "reason.handover.restored": "the backup does not know where play went on",
    "reason.handover.vanishing": r"(?P<threads>\d+) threads in a row have vanished, .+",
    "reason.handover.no_readers": "the thread ended without a post from a reader",
    "reason.handover.no_list": "the board lists no threads, .+",
    "reason.handover.taken": "somebody has already started (?P<url>.+)",
    "reason.handover.never_showed": "the thread that was started never showed",
    "reason.handover.refused": "the board refused a new thread" + _SAID,
}
"""The sentences that format 1 stored, by the key that says the same. Any other is kept as text."""


def _message(sentence: str) -> Message:
    for key, pattern in SENTENCES.items():
        if match := re.fullmatch(pattern, sentence, re.DOTALL):
            return Message(key, **match.groupdict())
    return Message("system.verbatim", text=sentence)


def migrate(db: Database) -> None:
    for statement in _CHANGES:
        db.execute(statement)
    for table, column in _REASONS:
        stored = db.execute(f"select id, {column} from {table} where {column} is not null")
        for row, sentence in stored.fetchall():
            message = json.dumps(_message(sentence).as_json(), ensure_ascii=False)
            db.execute(f"update {table} set {column} = ? where id = ?", [message, row])
