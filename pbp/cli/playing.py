"""Commands that play a campaign file with nobody at the table."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pbp.cli.common import FILE, json_option, print_json, print_table, progress_bar, with_wildcards
from pbp.errors import Failure
from pbp.messages import Message, terminal

if TYPE_CHECKING:
    from pbp.games.game import Report


def print_report(report: "Report", as_json: bool) -> None:
    if as_json:
        for record in report.records:
            print_json(record)
        return
    if report.preface:
        click.echo(report.preface)
    if report.headings:
        print_table(report.headings, report.rows)
    if report.remark:
        click.echo(terminal().say(report.remark))


@click.command()
@click.argument("file", type=FILE)
@click.option("--games", type=click.IntRange(1, 10**7), required=True)
@click.option("--seed", type=int)
@click.option("--jobs", type=click.IntRange(1, 61))
@json_option
def simulate(file: Path, games: int, seed: int | None, jobs: int | None, as_json: bool) -> None:
    from pbp.games.registry import read_campaign
    from pbp.games.simulating import Simulation

    campaign = read_campaign(file)
    with progress_bar(Message("game.terminal.simulating"), games) as advance:
        report = campaign.game.simulate(campaign, Simulation(games, seed, jobs, advance))
    print_report(report, as_json)


@click.command()
@click.argument("file", type=FILE)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, callback=with_wildcards)
def replay(file: Path, sources: tuple[str, ...]) -> None:
    from pbp.boards.source import read_source
    from pbp.games.registry import read_campaign
    from pbp.verify.replay import replay as play_again

    lines = play_again(read_campaign(file), [read_source(source) for source in sources])
    say = terminal().say
    for line in lines:
        mark = "*" if line.posted is None else " " if line.posted else "!"
        click.echo(f"{mark} {say(line.text) if isinstance(line.text, Message) else line.text}")
    if missing := [line for line in lines if line.posted is False]:
        raise Failure("game.terminal.replay_differs", count=len(missing))
    click.echo("\n" + say("game.terminal.replay_agrees"))
