"""The command group, and how its commands carry out an operation."""

import asyncio
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

from pbp.cli.common import config_option, confirm, read_settings, say, warn
from pbp.errors import Failure
from pbp.host.gm import desk
from pbp.host.gm.needs import NeedKind, read_alerts
from pbp.host.gm.operation import Operation, Performed, perform, read_thread
from pbp.host.gm.status import status_of
from pbp.host.session import Session
from pbp.messages import Message, terminal


@dataclass
class NamedCampaign:
    """The campaign that the command line names."""

    name: str
    config_path: Path

    @cached_property
    def desk(self) -> desk.TerminalDesk:
        return desk.TerminalDesk(read_settings(self.config_path), self.name)

    def opened(self, *, write: bool = True) -> AbstractContextManager[Session]:
        return desk.opened(self.desk.config, self.name, write=write)

    def notice_pastes(self) -> None:
        if warning := asyncio.run(read_thread(self.desk, only_if_pasted=True)):
            warn(warning)

    def run(self, operation: Operation, yes: bool = False, /, **values: object) -> None:
        """Carry the operation out, and say what the campaign needs next."""

        def attempt(confirmed: str | bool) -> Performed:
            return asyncio.run(perform(self.desk, operation, values, confirmed=confirmed))

        # A command that names the text to be lost is confirmation enough, and scripts rely on it.
        outcome = attempt(yes or operation.only_loses_text)
        if outcome.warning:
            warn(outcome.warning)
        for line in outcome.changes:
            click.secho(line, fg="green" if line[0] == "+" else "red")
        if operation.changes and not outcome.changes:
            say(Message("gm.terminal.no_change"))
        if outcome.to_confirm:
            _ask_to_commit()
            outcome = attempt(outcome.to_confirm)
        if outcome.remark:
            say(outcome.remark)
        with self.opened() as session:
            say_what_is_next(session)


def _ask_to_commit() -> None:
    if not sys.stdin.isatty():
        raise Failure("gm.terminal.add_yes")
    if not confirm(Message("gm.terminal.commit")):
        raise Failure("gm.terminal.not_changed")


def say_what_is_next(session: Session) -> None:
    for alert in read_alerts(session):
        click.secho(f"! {terminal().say(alert)}", fg="yellow")
    status = status_of(session)
    needs = [need for need in status.needs if need.kind is not NeedKind.FILE_PROBLEM]
    for problem in (need for need in status.needs if need not in needs):
        warn(problem.reason)
    say(status.line(next(iter(needs), None)))
    for need in needs[1:]:
        click.echo(f"  {terminal().say(need.reason)}")


class _GmGroup(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let --config stand anywhere, as it does with every other command."""
        for index, word in enumerate(args):
            if word == "--config" or word.startswith("--config="):
                end = index + (2 if word == "--config" else 1)
                args = [*args[index:end], *args[:index], *args[end:]]
                break
        if args[-1:] in (["--help"], ["-h"]) and not set(args) & set(self.commands):
            args = ["--help"]
        return super().parse_args(ctx, args)


@click.group(cls=_GmGroup, invoke_without_command=True)
@click.argument("name")
@config_option
@click.pass_context
def gm(context: click.Context, name: str, config: Path) -> None:
    context.obj = NamedCampaign(name, config)
    if context.invoked_subcommand is None:
        context.invoke(gm.commands["show"])
