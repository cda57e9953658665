"""The commands that need a thread at most, and no campaign."""

from typing import TYPE_CHECKING

import click

from pbp.cli.common import (
    json_option,
    print_json,
    print_post,
    print_table,
    say,
    warn,
    with_wildcards,
)
from pbp.messages import Message

if TYPE_CHECKING:
    from collections.abc import Sequence

    from pbp.api import Campaign, Roll

_ONLY_IN_THE_TABLE = ("thread", "working", "verdict")


@click.command()
@click.argument("source")
@json_option
def read(source: str, as_json: bool) -> None:
    from pbp import api

    first = api.read(source)
    for place, thread in enumerate((first, *first.following), 1):
        if as_json:
            which = {"thread": place} if first.following else {}
            print_json(*(post.as_json() | which for post in thread.posts))
            continue
        if first.following:
            click.echo(f"== {place}. {thread.title}")
        for post in thread.posts:
            print_post(post)
    for note in first.notes:
        warn(note)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("key")
def trip(key: str) -> None:
    from pbp.dice import trips

    click.echo(trips.trip(key))


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, callback=with_wildcards)
@click.option("--all", "everything", is_flag=True)
@click.option("--gm", metavar="TRIP|ID")
@json_option
def verify(sources: tuple[str, ...], everything: bool, gm: str | None, as_json: bool) -> None:
    from pbp import api

    checked = api.verify(*sources, gm=gm, everything=everything)
    for campaign in checked.campaigns:
        if as_json:
            rolls = (roll for roll in campaign.rolls if everything or roll.status == "rolled")
            print_json(*(_as_json(roll, campaign) for roll in rolls))
            continue
        click.echo(campaign.heading)
        if campaign.rolls:
            _print_rolls(campaign.rolls, numbered=len(sources) > 1)
        click.echo("".join(f"{line}\n" for line in campaign.totals))
    if not checked.ok:
        warn(checked.conclusion)
        click.get_current_context().exit(1)
    if not as_json:
        click.echo(checked.conclusion)


def _as_json(roll: "Roll", campaign: "Campaign") -> dict[str, object]:
    keys = {key: value for key, value in vars(roll).items() if key not in _ONLY_IN_THE_TABLE}
    return keys | {"opening": campaign.opening, "gm": campaign.gm}


def _print_rolls(rolls: "Sequence[Roll]", *, numbered: bool) -> None:
    """A remark goes below the table, where it has the whole width."""
    print_table(
        [
            Message("terminal.heading.call"),
            Message("terminal.heading.answer"),
            Message("terminal.heading.reveal"),
            Message("terminal.heading.key"),
            Message("terminal.heading.sum"),
            Message("terminal.heading.result"),
            Message("terminal.heading.purpose"),
        ],
        (
            (
                f"{r.thread}:{r.call or '?'}" if numbered else r.call,
                r.answer,
                r.reveal,
                r.key,
                r.working,
                r.verdict,
                r.purpose,
            )
            for r in rolls
        ),
    )
    for roll in rolls:
        if remarks := [*filter(None, [roll.problem]), *roll.notes]:
            say(Message("terminal.verify.remarks", call=roll.call or roll.reveal, remarks=remarks))
