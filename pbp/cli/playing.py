"""Commands that play a campaign file with nobody at the table."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pbp.cli.common import FILE, json_option, print_json, print_table, progress_bar, with_wildcards
from pbp.errors import BadInput, Failure

if TYPE_CHECKING:
    from pbp.games.domination.balance import SeatRecord
    from pbp.games.grail.balance import CampRecord


@click.command()
@click.argument("file", type=FILE)
@click.option("--games", type=click.IntRange(1, 10**7), required=True, help="How many.")
@click.option("--seed", type=int, help="Give the same result every time.")
@click.option("--jobs", type=click.IntRange(1, 61), help="Processes.  [default: one a core]")
@json_option
def simulate(file: Path, games: int, seed: int | None, jobs: int | None, as_json: bool) -> None:
    """Play a campaign file many times with stand-ins, to balance it."""
    from pbp.games.catalog import read_campaign
    from pbp.games.domination import balance as domination
    from pbp.games.grail import balance as grail
    from pbp.games.simulating import Simulation

    campaign = read_campaign(file)
    if campaign.game.name not in ("grail", "domination"):
        raise BadInput(f"{file}: a {campaign.game.name} campaign has no rules to simulate")
    with progress_bar("Simulating", games) as advance:
        simulation = Simulation(games, seed, jobs, advance)
        seats = (
            domination.balance(campaign.data, campaign.language, simulation)
            if campaign.game.seats
            else []
        )
        camps = [] if seats else grail.balance(campaign.data, simulation)
    if as_json:
        for record in (*seats, *camps):
            print_json(vars(record))
        return
    if seats:
        rows = ((r.kind, *_chances(r), r.games, f"{r.vp:.1f}") for r in seats)
        print_table(["", "name", "wins", "share", "95% interval", "games", "mean VP"], rows)
    else:
        print_table(
            ["camp", "wins", "share", "95% interval", "days survived", "eliminated by"],
            (
                (*_chances(r), f"{r.days:.1f}", ", ".join(f"{c} {n}" for c, n in r.causes.items()))
                for r in camps
            ),
        )
    won = sum(r.wins for r in camps) + sum(r.wins for r in seats if r.kind == "master")
    if won < games:
        click.echo(f"{games - won} of {games} games had no winner.")


def _chances(record: "CampRecord | SeatRecord") -> tuple[object, ...]:
    return record.name, record.wins, f"{record.share:.1%}", f"{record.low:.1%} to {record.high:.1%}"


@click.command()
@click.argument("file", type=FILE)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, callback=with_wildcards)
def replay(file: Path, sources: tuple[str, ...]) -> None:
    """Play a finished game of Domination again from its seed, and compare it with its threads."""
    from pbp.boards.source import read_source
    from pbp.games.catalog import read_campaign
    from pbp.verify.replay import replay as play_again

    lines = play_again(read_campaign(file), [read_source(source) for source in sources])
    for line in lines:
        click.echo(f"{'*' if line.posted is None else ' ' if line.posted else '!'} {line.text}")
    if missing := [line for line in lines if line.posted is False]:
        raise Failure(
            f"{len(missing)} lines, marked !, are not in the thread. It was played otherwise "
            "or with another file, or those posts were edited, deleted or never made"
        )
    click.echo("\nThe seed is the one that was promised, and it deals all that the thread saw.")
