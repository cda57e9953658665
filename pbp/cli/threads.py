"""The commands that need a thread at most, and no campaign."""

from typing import TYPE_CHECKING

import click

from pbp.cli.common import json_option, print_json, print_post, print_table, say, with_wildcards
from pbp.errors import Failure
from pbp.messages import Message, terminal

if TYPE_CHECKING:
    from pbp.verify.rolls import CheckedRoll

_RESULTS = {
    True: Message("terminal.result.ok"),
    False: Message("terminal.result.failed"),
    None: Message("terminal.result.unchecked"),
}
_NOT_ROLLED = {
    "open": Message("terminal.result.open"),
    "withdrawn": Message("terminal.result.withdrawn"),
}


@click.command()
@click.argument("source")
@json_option
def read(source: str, as_json: bool) -> None:
    from pbp.boards.source import read_source

    for post in read_source(source).posts:
        if as_json:
            print_json(post.as_json())
        else:
            print_post(post)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("key")
def trip(key: str) -> None:
    from pbp.dice import trips

    click.echo(trips.trip(key))


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, callback=with_wildcards)
@click.option("--all", "everything", is_flag=True)
@json_option
def verify(sources: tuple[str, ...], everything: bool, as_json: bool) -> None:
    from pbp.boards.source import read_source
    from pbp.verify import rolls

    report = rolls.verify([read_source(source) for source in sources])
    made = [roll for roll in report.rolls if roll.status == "rolled"]
    listed = report.rolls if everything else made
    failed = sum(roll.ok is False for roll in made)
    if as_json:
        for roll in listed:
            print_json(roll.as_json(terminal()))
    else:
        _print_rolls(listed)
        passed = sum(roll.ok is True for roll in made)
        withdrawn = sum(roll.status == "withdrawn" for roll in report.rolls)
        say(
            Message(
                "terminal.verify.totals",
                passed=passed,
                failed=failed,
                unchecked=len(made) - passed - failed,
                withdrawn=withdrawn,
            )
        )
        if report.seed_ok:
            say(Message("terminal.verify.seed_kept"))
    if failed:
        raise Failure("terminal.verify.rolls_failed", failed=failed, rolls=len(made))
    if report.seed_ok is False:
        raise Failure("terminal.verify.seed_changed")


def _print_rolls(rolls: "list[CheckedRoll]") -> None:
    print_table(
        [
            Message("terminal.heading.call"),
            Message("terminal.heading.answer"),
            Message("terminal.heading.reveal"),
            Message("terminal.heading.key"),
            Message("terminal.heading.sum"),
            Message("terminal.heading.result"),
            "",
        ],
        (
            (
                *(roll.call, roll.answer, roll.reveal, roll.key),
                _sum(roll),
                _RESULTS[roll.ok] if roll.status == "rolled" else _NOT_ROLLED[roll.status],
                _remarks(roll),
            )
            for roll in rolls
        ),
    )


def _sum(roll: "CheckedRoll") -> Message | str | None:
    if roll.value is None:
        return None
    if roll.hidden is None:
        return Message("terminal.verify.die", source=roll.source, die=roll.posted)
    return f"{roll.hidden}+{roll.posted} → {roll.value:02}"


def _remarks(roll: "CheckedRoll") -> Message | None:
    remarks = [*filter(None, [roll.problem, *roll.notes])]
    return Message("terminal.verify.remarks", remarks=remarks) if remarks else None
