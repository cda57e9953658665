"""The `pbp` command. A command parses its arguments, calls one function and prints.

Commands import what they need when they run, so that `pbp trip` does not wait for aiohttp.
"""

import io
import sys

import click

from pbp.cli import archive, campaigns, gm, local, odds, playing, tally, threads
from pbp.messages import terminal
from pbp_engine.message import Explained


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pbp-anka")
def pbp() -> None:
    """A game master's assistant for anchor threads. Try `pbp demo`."""


for command in (
    *(local.demo, local.board),
    *(campaigns.new, campaigns.check, campaigns.run, campaigns.status, gm.gm),
    *(campaigns.backup, campaigns.restore, archive.archive, archive.search),
    *(threads.read, tally.tally, threads.trip, threads.verify),
    *(odds.odds, playing.simulate, playing.replay),
):
    pbp.add_command(command)


def main() -> None:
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
        path = error.ctx.command_path if error.ctx else "pbp"
        _fail(f"{' '.join(error.format_message().split())} See `{path} --help`.", 2)
    except click.Abort:
        _fail("stopped", 1)
    except Exception as error:
        from pbp.faults import explanation

        bad_input = isinstance(error, Explained) and isinstance(error, ValueError)
        _fail(terminal().say(explanation(error)), 2 if bad_input else 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"pbp: {message}", err=True)
    sys.exit(status)
