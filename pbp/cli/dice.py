"""`pbp dice`: a private roll, or the exact odds."""

import re

import click

from pbp.cli.common import json_option, print_json, print_table, say
from pbp.errors import BadInput
from pbp.messages import Message

_LONGEST_BAR = 40


def _faces(typed: str) -> list[int]:
    parts = [part for part in re.split(r"[\s,，、]+", typed) if part]
    if not all(part.isdecimal() and len(part) < 9 for part in parts):
        raise BadInput("terminal.dice.bad_faces", typed=typed)
    return [*map(int, parts)]


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="EXPR", nargs=-1, required=True)
@click.option("--faces", metavar="3,5")
@click.option("--odds", is_flag=True)
@json_option
def dice(words: tuple[str, ...], faces: str | None, odds: bool, as_json: bool) -> None:
    from pbp import api

    if odds and faces is not None:
        raise BadInput("terminal.dice.faces_or_odds")
    if odds:
        _print_odds(" ".join(words), as_json)
        return
    first = api.dice(" ".join(words), faces=None if faces is None else _faces(faces))
    for thrown in (first, *first.following):
        if as_json:
            print_json({"value": thrown.value, "success": thrown.success, "text": thrown.text})
        else:
            click.echo(thrown.text)


def _print_odds(expression: str, as_json: bool) -> None:
    from pbp.games.chances import bars
    from pbp.games.private_dice import read_dice
    from pbp.render.web import percent
    from pbp_engine.expressions.odds import odds

    formula, _ = read_dice(expression)
    chances, success, mean = odds(formula)
    if as_json:
        print_json(
            {
                "text": formula.text,
                "odds": [
                    {"value": value, "chance": float(chance), "fraction": str(chance)}
                    for value, chance in chances.items()
                ],
                "success": None if success is None else float(success),
                "mean": None if mean is None else float(mean),
            }
        )
        return
    shown = bars(chances)
    scale = _LONGEST_BAR / max(chance for _, chance in shown)
    rows = ((label, percent(chance), "#" * round(chance * scale)) for label, chance in shown)
    print_table([formula.text, Message("terminal.dice.chance"), ""], rows)
    if mean is not None:
        say(Message("terminal.dice.mean", mean=f"{float(mean):.2f}".rstrip("0").rstrip(".")))
    if success is not None:
        say(Message("terminal.dice.success", chance=percent(float(100 * success))))
