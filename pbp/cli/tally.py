"""`pbp tally`."""

import click

from pbp.cli.common import LANGUAGE, json_option, print_json, print_table
from pbp.errors import BadInput


@click.command()
@click.argument("source")
@click.option("--call", type=click.IntRange(0), required=True, help="The post that holds the call.")
@click.option(
    "--tie",
    type=click.Choice(["first", "gm"]),
    default="first",
    show_default=True,
    help="Take the first to reach the count, or leave a tie to you.",
)
@click.option(
    "--repeat-winner",
    metavar="allow|skip|WAIT",
    default="allow",
    show_default=True,
    help="Whether the last call's winner may win, or after how long, like 5m.",
)
@click.option(
    "--rule",
    metavar="POST=[ANSWER]",
    multiple=True,
    help="Read a post so, like 105=3. With no answer, pass it over.",
)
@click.option("--close", is_flag=True, help="Settle an open vote with the ballots so far.")
@click.option("--timezone", help="Of a time of day in the call.  [default: the board's]")
@click.option(
    "--language",
    type=LANGUAGE,
    help="Of the result.  [default: the call's]",
)
@json_option
def tally(
    source: str,
    call: int,
    tie: str,
    repeat_winner: str,
    rule: tuple[str, ...],
    close: bool,
    timezone: str | None,
    language: str | None,
    as_json: bool,
) -> None:
    """Settle a call that was written by hand. SOURCE is the thread's URL or a saved file."""
    from pbp.anchors.model.terms import Customs, Rulings
    from pbp.boards.source import read_source
    from pbp.games import tally as tallying
    from pbp.host.settings.config import parse_repeat, parse_zone

    try:
        customs = Customs(
            "gm" if tie == "gm" else "first",
            parse_repeat(repeat_winner),
            zone=parse_zone(timezone) if timezone else None,
        )
    except ValueError as error:
        raise BadInput(str(error)) from None
    meant = dict(map(_ruling, rule))
    thread = read_source(source)
    rulings = Rulings(meant, ends=thread.posts[-1].number if close else None)
    counted = tallying.tally(thread, call, customs, rulings, language)
    if as_json:
        for record in counted.records():
            print_json(record)
        return
    if reason := counted.why_no_call:
        click.echo(f">>{call} {reason}")
        return
    click.echo("".join(f">>{call} {heading}\n" for heading in counted.headings()))
    rows = [
        (post.number, post.id, _short(post.body), verdict.kind, reason)
        for post, verdict, reason in counted.rows()
    ]
    if rows:
        print_table(["post", "ID", "text", "verdict", "reason"], rows)
    for held in {each.held.number for each in counted.settlements if each.held}:
        click.echo(
            f"\nSay what it means with --rule {held}=ANSWER, or pass it over: --rule {held}="
        )
    if result := counted.result():
        click.echo(f"\n{result}")


def _ruling(text: str) -> tuple[int, str | None]:
    number, equals, answer = text.replace("＝", "=").partition("=")
    if not (equals and number.isdecimal() and len(number) < 10):
        raise BadInput(f"--rule: {text!r} rules on no post; write it like 105=3, or 105=")
    return int(number), answer or None


def _short(body: str) -> str:
    line = " ".join(body.split())
    return line if len(line) <= 24 else line[:23] + "…"
