"""Commands that need a thread at most, and no campaign."""

from typing import TYPE_CHECKING

import click

from pbp.cli.common import json_option, print_json, print_post, print_table, with_wildcards
from pbp.errors import Failure

if TYPE_CHECKING:
    from pbp.verify.rolls import CheckedRoll


@click.command()
@click.argument("source")
@json_option
def read(source: str, as_json: bool) -> None:
    """Print a thread. SOURCE is its URL or a saved file."""
    from pbp.boards.source import read_source

    for post in read_source(source).posts:
        if as_json:
            print_json(post.as_json())
        else:
            print_post(post)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("key")
def trip(key: str) -> None:
    """Print the trip of KEY, which is what follows the first # in a name."""
    from pbp.dice import trips

    click.echo(trips.trip(key))


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, callback=with_wildcards)
@click.option("--all", "everything", is_flag=True, help="List open and withdrawn rolls too.")
@json_option
def verify(sources: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Check every public roll, from the threads alone. Give them in order."""
    from pbp.boards.source import read_source
    from pbp.verify import rolls

    report = rolls.verify([read_source(source) for source in sources])
    made = [roll for roll in report.rolls if roll.status == "rolled"]
    listed = report.rolls if everything else made
    failed = sum(roll.ok is False for roll in made)
    if as_json:
        for roll in listed:
            print_json(vars(roll))
    else:
        results = {True: "ok", False: "FAILED", None: "unchecked"}
        print_table(
            ["call", "answer", "reveal", "key", "sum", "result", ""],
            (
                (
                    *(roll.call, roll.answer, roll.reveal, roll.key),
                    _sum(roll),
                    results[roll.ok] if roll.status == "rolled" else roll.status,
                    "; ".join(filter(None, [roll.problem, *roll.notes])),
                )
                for roll in listed
            ),
        )
        passed = sum(roll.ok is True for roll in made)
        withdrawn = sum(roll.status == "withdrawn" for roll in report.rolls)
        click.echo(
            f"{passed} ok, {failed} failed, {len(made) - passed - failed} unchecked; "
            f"{withdrawn} keys made no roll."
        )
        if report.seed_ok:
            click.echo("The closing post's seed is the one that the opening post promised.")
    if failed:
        raise Failure(f"{failed} of {len(made)} rolls failed")
    if report.seed_ok is False:
        raise Failure("the closing post's seed is not the one that the opening post promised")


def _sum(roll: "CheckedRoll") -> str:
    if roll.value is None:
        return ""
    if roll.hidden is None:
        return f"{roll.source or 'die'} {roll.posted}"
    return f"{roll.hidden}+{roll.posted} → {roll.value:02}"
