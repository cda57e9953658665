"""The `pbp` command. A command parses its arguments, calls one function and prints.

A command's module is loaded only when it is run, and the command imports what it needs only then,
so that neither `pbp --help` nor `pbp trip` waits for aiohttp.
"""

import io
import sys
from importlib import import_module
from typing import NoReturn

import click

from pbp import __version__
from pbp.cli.common import warn
from pbp.cli.context import CatalogueContext
from pbp.garbage import collect_seldom
from pbp.messages import Message
from pbp_engine.message import Explained

# A command takes its context's class from here, and not from its group. Setting it on the base
# class reaches every command, however and whenever that is made.
click.Command.context_class = CatalogueContext

_MODULE_OF_COMMAND = {
    "archive": "archive",
    "backup": "campaigns",
    "board": "local",
    "check": "campaigns",
    "demo": "local",
    "dice": "dice",
    "gm": "gm",
    "new": "campaigns",
    "odds": "odds",
    "open": "running",
    "read": "threads",
    "replay": "playing",
    "restore": "campaigns",
    "run": "running",
    "search": "archive",
    "simulate": "playing",
    "status": "campaigns",
    "tally": "tally",
    "trip": "threads",
    "verify": "threads",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULE_OF_COMMAND)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF_COMMAND:
            return None
        module = import_module(f"pbp.cli.{_MODULE_OF_COMMAND[cmd_name]}")
        commands = (each for each in vars(module).values() if isinstance(each, click.Command))
        return next(command for command in commands if command.name == cmd_name)


def _print_version(context: click.Context, parameter: object, wanted: bool) -> None:
    if wanted:
        from pbp.cli.help import version_line

        click.echo(version_line(__version__))
        context.exit()


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--version", is_flag=True, is_eager=True, expose_value=False, callback=_print_version)
def pbp() -> None:
    pass


def main() -> None:
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe would get cp932
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # On Windows, click would expand the ~, % and * in a trip's key or a post.
        sys.exit(pbp.main(prog_name="pbp", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.UsageError as error:
        from pbp.cli.usage_errors import usage_message

        _fail(usage_message(error), 2)
    except click.Abort:
        _fail(Message("terminal.stopped"), 1)
    except Exception as error:
        from pbp.faults import explanation

        bad_input = isinstance(error, Explained) and isinstance(error, ValueError)
        _fail(explanation(error), 2 if bad_input else 1)


def _fail(message: Message, status: int) -> NoReturn:
    warn(message)
    sys.exit(status)
