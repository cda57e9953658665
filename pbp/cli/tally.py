"""The command that settles a call which was written by hand."""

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
    tie: str,
    repeat_winner: str,
    rule: tuple[str, ...],
    close: bool,
    explain: bool,
    timezone: str | None,
    language: str | None,
    as_json: bool,
) -> None:
    from dataclasses import asdict

    from pbp.anchors.model.terms import Customs, Rulings
    from pbp.boards.source import read_survivors
    from pbp.games import tally as tallying
    from pbp.host.settings.config import parse_repeat, parse_zone

    customs = Customs(
        "gm" if tie == "gm" else "first",
        parse_repeat(repeat_winner),
        zone=parse_zone(timezone) if timezone else None,
    )
    meant = dict(map(tallying.ruling_in, rule))
    survivors = read_survivors(source)
    thread = survivors.thread(place, call)
    rulings = Rulings(meant, ends=thread.posts[-1].number if close else None)
    counted = tallying.tally(thread, call, customs, rulings, language)
    for doubt in survivors.doubts(thread, call, counted.last_taken):
        warn(doubt)
    if as_json:
        for record in counted.records():
            print_json(asdict(record))
        return
    if reason := counted.why_no_call:
        click.echo(f">>{call} {reason}")
        return
    click.echo("".join(f">>{call} {heading}\n" for heading in counted.headings()))
    rows = [
        (post.number, post.id, _short(post.body), _verdict(verdict.kind), reason)
        for post, verdict, reason in counted.rows()
    ]
    if rows:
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
    if explain:
        click.echo("".join(f"\n{line}" for line in counted.explanation()))
    for held in {each.held.number for each in counted.settlements if each.held}:
        click.echo()
        say(Message("terminal.tally.how_to_rule", post=held))
    if result := counted.result():
        click.echo(f"\n{result}")


def _verdict(kind: str) -> Message:
    """English shows the kind itself, as the JSON and the manual do. Others show its label."""
    return Message("terminal.verdict", kind=kind, words=Message(f"gm.verdict.{kind}"))


def _short(body: str) -> str:
    line = " ".join(body.split())
    return line if len(line) <= 24 else line[:23] + "…"
