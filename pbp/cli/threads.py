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
from pbp.errors import Failure
from pbp.messages import Message, terminal

if TYPE_CHECKING:
    from pbp.verify.findings import CheckedRoll


@click.command()
@click.argument("source")
@json_option
def read(source: str, as_json: bool) -> None:
    from pbp.boards.source import read_survivors

    threads, remarks, _ = read_survivors(source)
    for place, thread in enumerate(threads, 1):
        if threads[1:] and not as_json:
            click.echo(f"== {place}. {thread.title}")
        for post in thread.posts:
            if as_json:
                print_json(post.as_json() | ({"thread": place} if threads[1:] else {}))
            else:
                print_post(post)
    for remark in remarks:
        warn(remark)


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
    from pbp.boards.source import read_source
    from pbp.verify.report import verify as check

    report = check([read_source(source) for source in sources], gm)
    for campaign in report.campaigns:
        if as_json:
            for roll in campaign.rolls:
                if everything or (campaign.counts and roll.status == "rolled"):
                    print_json(campaign.as_json(roll, terminal()))
            continue
        say(report.heading(campaign))
        if rolls := campaign.listed(everything=everything):
            _print_rolls(rolls, numbered=report.threads > 1)
        for line in report.totals(campaign):
            say(line)
        click.echo()
    if report.fails:
        raise Failure(report.conclusion)
    if not as_json:
        say(report.conclusion)


def _print_rolls(rolls: "list[CheckedRoll]", *, numbered: bool) -> None:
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
                r.place if numbered else r.call,
                r.answer,
                r.reveal,
                r.key,
                r.sum,
                r.verdict_in_words,
                r.purpose,
            )
            for r in rolls
        ),
    )
    for roll in (roll for roll in rolls if roll.remarks):
        say(Message("terminal.verify.remarks", call=roll.call or roll.reveal, remarks=roll.remarks))
