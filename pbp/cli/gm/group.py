"""The command group, and what its commands share."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pbp.cli.common import config_option, print_table
from pbp.messages import terminal

if TYPE_CHECKING:
    from pbp.host.session import Session


@dataclass
class Target:
    name: str
    config: Path

    def opened(self, *, write: bool = True) -> "AbstractContextManager[Session]":
        from pbp.host.gm.desk import opened
        from pbp.host.settings.config import read_config

        return opened(read_config(self.config), self.name, write=write)

    def read_now(self, *, always: bool = False) -> None:
        from pbp.boards.dialect import Unreachable, Unreadable
        from pbp.host.gm.desk import read_now
        from pbp.host.settings.config import read_config

        try:
            read_now(read_config(self.config), self.name, always=always)
        except (Unreachable, Unreadable) as error:
            click.echo(f"pbp: {error}; going by what was last read", err=True)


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
    """See, release, rule on, edit and undo a campaign, also while it runs."""
    context.obj = Target(name, config)
    if context.invoked_subcommand is None:
        context.invoke(show)


def _say_what_is_next(session: "Session") -> None:
    from pbp.host.gm.controls import read_alerts
    from pbp.host.gm.status import status_of

    if session.file.problem:
        click.echo(f"pbp: {terminal().say(session.file.problem)}", err=True)
    for alert in read_alerts(session):
        click.secho(f"! {alert}", fg="yellow")
    status = status_of(session.store, session.entry)
    click.echo(f"{status.name}: {status.state}" + (f": {status.reason}" if status.reason else ""))


def do(target: Target, operation: "Callable[[Session], object]") -> None:
    with target.opened() as session:
        operation(session)
    with target.opened() as session:
        _say_what_is_next(session)


def plain_command(path: str, summary: str, *, withdraws_call: bool = False) -> None:
    module, name = path.split(".")

    @gm.command(name, help=summary)
    @click.pass_obj
    def command(target: Target) -> None:
        if withdraws_call:  # which must not be one that somebody has just answered
            target.read_now(always=True)
        do(target, getattr(import_module(f"pbp.host.gm.{module}"), name))


def _in_words(reason: str) -> str:
    from pbp.render.wording import stock_wording

    return stock_wording("free", "en").named(reason, "reason")


@gm.command()
@click.pass_obj
def show(target: Target) -> None:
    """The state with its secrets, the open question, and each post's verdict."""
    from pbp.host.gm.views import overview

    target.read_now()
    with target.opened() as session:
        seen = overview(session)
        click.echo(seen.state + "\n")
        if seen.verdicts:
            rows = (
                (v.post, v.kind, _in_words(v.reason), " ".join(b.split())[:50])
                for v, b in seen.verdicts
            )
            print_table(["post", "verdict", "reason", "text"], rows)
            click.echo()
        if seen.question:
            click.echo(seen.question + (f"\n(default: {seen.default})\n" if seen.default else "\n"))
        if seen.file_changed:
            click.echo(f"{session.file.path} has changed: `pbp gm {target.name} reload`")
        _say_what_is_next(session)
