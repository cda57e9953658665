"""The commands that make, check and back up the campaigns of a configuration."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pbp.cli.common import (
    FILE,
    RULES,
    config_option,
    json_option,
    language_option,
    print_json,
    print_table,
    read_settings,
    say,
    warn,
)
from pbp.messages import Message, terminal

if TYPE_CHECKING:
    from pbp.host.check import Findings


@click.command()
@click.argument("name")
@click.option("--rules", type=RULES, required=True)
@click.option("--thread", metavar="URL", required=True)
@click.option("--starter", "named", metavar="NAME")
@language_option
@config_option
def new(name: str, rules: str, thread: str, named: str | None, language: str, config: Path) -> None:
    from pbp.games.registry import GAMES
    from pbp.games.starter import starter
    from pbp.host.settings.editing import propose
    from pbp_engine.schema import require

    if named is not None:
        require(named, GAMES[rules].starters, Message("terminal.new.starter"))
    proposed = propose(config, name, rules, thread)
    proposed.save(starter(rules, language, named))
    step = GAMES[rules].first_step(config)
    say(Message("terminal.new.written", path=proposed.entry.file, config=config, step=step))


@click.command()
@json_option
@config_option
def check(as_json: bool, config: Path) -> None:
    import asyncio

    from pbp.files.places import risk_of
    from pbp.host import check as checking
    from pbp.host.settings.config import read_config

    findings = asyncio.run(checking.check(settings := read_config(config)))
    if risk := risk_of(settings.state):
        warn(risk)
    for found in findings:
        if as_json:
            print_json(_findings_as_json(found))
        else:
            _print_findings(found)
    if not findings and not as_json:
        say(Message("terminal.check.no_campaign", config=config))
    for found in findings:
        for problem in found.problems:
            warn(Message("terminal.check.problem", name=found.name, problem=problem))
    if any(found.problems for found in findings):
        click.get_current_context().exit(1)


def _findings_as_json(found: "Findings") -> dict[str, object]:
    from dataclasses import asdict

    record = asdict(found)
    (record["limits"] or {}).pop("posts_guessed", None)  # a note says so
    return {
        "ok": not found.problems,
        **record,
        "moved_to": found.moved_to and str(found.moved_to),
        "problems": [*map(terminal().say, found.problems)],
        "notes": [*map(terminal().say, found.notes)],
    }


def _print_findings(found: "Findings") -> None:
    result = Message("terminal.result.failed") if found.problems else Message("terminal.result.ok")
    say(Message("terminal.check.result", name=found.name, result=result))
    if limits := found.limits:
        if found.posts is not None:
            say(
                Message(
                    "terminal.check.thread", title=found.title, posts=found.posts, most=limits.posts
                )
            )
        say(Message("terminal.check.dialect", dialect=found.dialect))
        say(
            Message(
                "terminal.check.limits",
                lines=limits.lines,
                size=limits.size,
                unit=limits.unit,
                line_size=limits.line_size,
                seconds=limits.interval,
            )
        )
        if limits.in_a_row:
            say(Message("terminal.check.in_a_row", posts=limits.in_a_row, among=limits.among))
    for note in found.notes:
        say(Message("terminal.check.note", note=note))


@click.command()
@json_option
@config_option
def status(as_json: bool, config: Path) -> None:
    from pbp.host.gm.status import read_status

    settings = read_settings(config)
    statuses = [read_status(settings, entry) for entry in settings.campaigns]
    if as_json:
        for each in statuses:
            print_json(each.as_json(terminal()))
        return
    print_table(
        [
            Message("terminal.heading.name"),
            Message("terminal.heading.state"),
            Message("terminal.heading.call"),
            Message("terminal.heading.thread"),
            Message("terminal.heading.reason"),
        ],
        (
            (
                each.name,
                Message("terminal.state", state=each.state),
                each.call,
                each.thread,
                each.reason,
            )
            for each in statuses
        ),
    )


@click.command()
@click.option("--out", type=click.Path(path_type=Path))
@config_option
def backup(out: Path | None, config: Path) -> None:
    from pbp.host import backup as backups

    say(Message("terminal.backup.written", path=backups.backup(read_settings(config), out)))


@click.command()
@click.argument("file", type=FILE)
@click.argument("names", metavar="[NAME]...", nargs=-1)
@config_option
def restore(file: Path, names: tuple[str, ...], config: Path) -> None:
    from pbp.host import backup as backups

    done = backups.restore(config, file, names)
    for path in done.set_aside:
        say(Message("terminal.restore.set_aside", path=path))
    for path in done.written:
        say(Message("terminal.restore.written", path=path))
    say(Message("terminal.restore.done", names=[*done.names]))
