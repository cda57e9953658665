"""The command that settles a call which was written by hand."""

from typing import Literal

import click

from pbp.cli.common import LANGUAGE, json_option, print_json, print_table, say, warn
from pbp.messages import Message


@click.command()
@click.argument("source")
@click.option("--call", type=click.IntRange(0), required=True)
@click.option("--thread", "place", type=click.IntRange(1))
@click.option("--tie", type=click.Choice(["first", "gm"]), default="first", show_default=True)
@click.option("--repeat-winner", metavar="allow|skip|WAIT", default="allow", show_default=True)
@click.option("--rule", metavar="POST=[ANSWER]", multiple=True)
@click.option("--close", is_flag=True)
@click.option("--explain", is_flag=True)
@click.option("--timezone")
@click.option("--language", type=LANGUAGE)
@json_option
def tally(
    source: str,
    call: int,
    place: int | None,
    tie: Literal["first", "gm"],
    repeat_winner: str,
    rule: tuple[str, ...],
    close: bool,
    explain: bool,
    timezone: str | None,
    language: str | None,
    as_json: bool,
) -> None:
    from dataclasses import asdict

    from pbp import api
    from pbp.games.tally import ruling_in

    counted = api.tally(
        source,
        call,
        thread=place,
        tie=tie,
        repeat_winner=repeat_winner,
        rulings=dict(map(ruling_in, rule)),
        close=close,
        timezone=timezone,
        language=language,
    )
    for note in counted.notes:
        warn(note)
    if as_json:
        for result in counted.results:
            print_json(asdict(result))
        return
    click.echo("\n".join(f">>{call} {line}" for line in counted.understood))
    rows = [
        (
            each.post.number,
            each.post.id,
            _short(each.post.body),
            _verdict(each.verdict),
            each.reason,
        )
        for each in counted.posts
    ]
    if rows:
        click.echo()
        print_table(
            [
                Message("terminal.heading.post"),
                "ID",
                Message("terminal.heading.text"),
                Message("terminal.heading.verdict"),
                Message("terminal.heading.reason"),
            ],
            rows,
        )
    if explain and counted.explanation:
        click.echo("".join(f"\n{line}" for line in counted.explanation))
    held = (each for each in counted.results if each.status == "ambiguous" and each.verdicts)
    for post in {each.post for each in held}:
        click.echo()
        say(Message("terminal.tally.how_to_rule", post=post))
    if counted.text:
        click.echo(f"\n{counted.text}")


def _verdict(kind: str) -> Message:
    """English shows the kind itself, as the JSON and the manual do. Others show its label."""
    return Message("terminal.verdict", kind=kind, words=Message(f"gm.verdict.{kind}"))


def _short(body: str) -> str:
    line = " ".join(body.split())
    return line if len(line) <= 24 else line[:23] + "…"
