"""A campaign's settings as they apply to calls, and whether its game and board can keep them."""

from collections.abc import Sequence

from pbp.anchors.model.die import PostDie, Source, board_dice, die_of
from pbp.anchors.model.terms import Customs, Terms
from pbp.boards.dialects import DIALECTS
from pbp.dice.marks import DiceSource
from pbp.errors import BadInput
from pbp.games.registry import CampaignFile
from pbp.host.settings.config import Entry
from pbp.messages import Message
from pbp.post import Post
from pbp_engine.asks import Question, Roll, Text
from pbp_engine.schema import suggest

SORTS = ("choice", "text", "roll")


def customs_of(entry: Entry) -> Customs:
    return Customs(entry.tie, entry.repeat_winner, entry.rulings == "ask", entry.timezone)


def terms_for(entry: Entry, question: Question) -> Terms:
    ask = question.asks[0]
    sort = "roll" if isinstance(ask, Roll) else "text" if isinstance(ask, Text) else "choice"
    return entry.settle.get(ask.topic) or entry.settle.get(sort) or Terms()


def dice_for(
    entry: Entry, question: Question, terms: Terms, latest: Sequence[Post] = ()
) -> DiceSource | None:
    """The source of the call's roll, if it has one. `digest` makes what the usual one cannot.

    A comma is read from the answer's stamp, if the `latest` posts show that stamps have one.
    """
    roll = question.roll
    if roll is None or not terms.one_post:
        return None
    if roll.comma and not _lack(PostDie(Source.COMMA), latest):
        return "comma"
    too_much = roll.handfuls or (entry.dice == "seconds" and not roll.one_digit)
    return "digest" if die_of(entry.dice) and too_much else entry.dice


def check_against_game(entry: Entry, file: CampaignFile) -> None:
    game, name = file.game, entry.name
    if entry.dice not in game.dice:
        raise BadInput("settings.one_digit", campaign=name, dice=entry.dice, rules=game.name)
    sorts = {sort: sort for sort in SORTS} | dict(game.topics)
    for key, terms in entry.settle.items():
        if key not in sorts:
            mend = suggest(key, sorts)
            raise BadInput(
                "settings.no_such_ask", campaign=name, rules=game.name, ask=key, mend=mend
            )
        if sorts[key] == "roll" and not terms.one_post:
            raise BadInput("settings.roll_takes_one_post", campaign=name, ask=key)


def board_lacks(entry: Entry, posts: Sequence[Post]) -> Message | None:
    """Why the board cannot give the dice that the settings ask for, and what to use."""
    die = PostDie(Source.COMMA) if entry.dice == "trip+comma" else die_of(entry.dice)
    always_rolls = DIALECTS[entry.thread.dialect].always_rolls
    if die and (lack := _lack(die, posts, always_rolls)):
        comma = not _lack(PostDie(Source.COMMA), posts)
        return Message("settings.lacks_dice", lack=lack, comma=comma)
    for key, terms in entry.settle.items():
        if terms.die and (lack := _lack(terms.die, posts, always_rolls)):
            return Message("settings.lacks_dice_to_settle", ask=key, lack=lack)
    return None


def looks_like_eddist(entry: Entry, posts: Sequence[Post]) -> bool:
    """eddist runs under many host names. Its stamps, with three digits, give it away."""
    stamp = next((post.stamp for post in posts if post.stamp), "")
    unsure = entry.dialect is None and entry.thread.dialect == "2ch"
    return unsure and len(stamp.partition(".")[2]) == 3


def bots_unwelcome(entry: Entry, posts: Sequence[Post]) -> Message | None:
    posts_there = entry.posting != "paste" and not entry.thread.on_loopback
    unwelcome = posts_there and looks_like_eddist(entry, posts)
    return Message("settings.looks_like_eddist") if unwelcome else None


def _lack(die: PostDie, posts: Sequence[Post], always_rolls: bool = False) -> Message | None:
    if die.source is Source.BOARD:
        rolls = always_rolls or any(map(board_dice, posts))
        return None if rolls else Message("settings.no_board_dice")
    latest = next((post.stamp for post in reversed(posts) if post.stamp), None)
    if die.in_stamp(latest):
        return None
    return Message("settings.no_digits", stamp=latest, seconds=die.source is Source.SECONDS)
