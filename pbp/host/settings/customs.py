"""A campaign's settings as they apply to calls, and whether its game and board can keep them."""

from collections.abc import Sequence

from pbp.anchors.model.die import PostDie, Source, board_dice, die_of
from pbp.anchors.model.terms import Customs, Terms
from pbp.dice.marks import DiceSource
from pbp.errors import BadInput
from pbp.games.catalog import CampaignFile
from pbp.host.settings.config import Entry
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


def dice_for(entry: Entry, question: Question, terms: Terms) -> DiceSource | None:
    """None where the call makes no roll. One that the source cannot make falls to `digest`."""
    roll = question.roll
    if roll is None or not terms.one_post:
        return None
    too_much = roll.handfuls or (entry.dice == "seconds" and not roll.one_digit)
    return "digest" if die_of(entry.dice) and too_much else entry.dice


def check_against_game(entry: Entry, file: CampaignFile) -> None:
    game = file.game
    where = f"campaign[{entry.name}]"
    if entry.dice not in game.dice:
        raise BadInput(
            f'{where}.dice: "{entry.dice}" gives one digit, and {game.name} rolls need two; '
            'use "trip", or "comma" where the board shows it'
        )
    sorts = {sort: sort for sort in SORTS} | dict(game.topics)
    for key, terms in entry.settle.items():
        if key not in sorts:
            raise BadInput(f"{where}.settle: {game.name} asks no {key!r}; {suggest(key, sorts)}")
        if sorts[key] == "roll" and not terms.one_post:
            raise BadInput(f'{where}.settle.{key}: one post makes a roll; write it like "↓1"')


def board_lacks(entry: Entry, posts: Sequence[Post]) -> str | None:
    """Why the board cannot give the dice that the settings ask for, and what to use."""
    wanted = {"dice": die_of(entry.dice)} | {f"settle.{k}": t.die for k, t in entry.settle.items()}
    for key, die in wanted.items():
        if die and (lack := _lack(die, posts)):
            comma = not _lack(PostDie(Source.COMMA), posts)
            instead = '"trip"' + ' or "comma"' * comma if key == "dice" else "a vote"
            return f"{key}: {lack}; use {instead}"
    return None


def bots_unwelcome(entry: Entry, posts: Sequence[Post]) -> str | None:
    """eddist runs under many host names. Its stamps, with three digits, give it away."""
    stamp = next((post.stamp for post in posts if post.stamp), "")
    unsure = (
        entry.dialect is None and entry.thread.dialect == "2ch" and not entry.thread.on_loopback
    )
    if entry.posting == "paste" or not (unsure and len(stamp.partition(".")[2]) == 3):
        return None
    return (
        'the board looks like eddist, which allows no bots; set posting = "paste", '
        'or if it is not, dialect = "2ch"'
    )


def _lack(die: PostDie, posts: Sequence[Post]) -> str | None:
    if die.source is Source.BOARD:
        if any(board_dice(post) for post in posts):
            return None
        return (
            "no post in the thread shows dice in the board's own markup "
            "(if the board has dice, roll one there first)"
        )
    latest = next((post.stamp for post in reversed(posts) if post.stamp), None)
    if die.in_stamp(latest):
        return None
    digits = "seconds" if die.source is Source.SECONDS else "centiseconds"
    return f"the board's stamps, such as {latest}, show no {digits}"
