"""The commands that run the campaigns of a configuration and serve the console."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from pbp.cli.common import (
    FILE,
    config_option,
    no_browser_option,
    open_in_browser,
    run_until_stopped,
    say,
    warn,
)
from pbp.errors import BadInput
from pbp.garbage import collect_as_usual
from pbp.messages import Message

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

    from pbp.host.service.scheduler import Running
    from pbp.host.settings.config import Config

_USUAL_FOLDER = "pbp-data"
"""This is in the home folder itself, because OneDrive takes over Documents and the desktop."""


def _serve(
    settings: "Config",
    *remarks: Message,
    browse: bool,
    until: "Callable[[Running], Awaitable[object]]",
) -> None:
    from pbp.archive.scheduled import keeping_archives
    from pbp.console.server import console
    from pbp.faults import log_faults_in
    from pbp.files.places import risk_of
    from pbp.host.service.process import link_left_in
    from pbp.host.service.scheduler import running

    log_faults_in(settings.state)

    async def serve() -> None:
        async with (
            running(settings) as campaigns,
            console(campaigns) as link,
            keeping_archives(campaigns),
        ):
            collect_as_usual()
            with link_left_in(settings.state, link):
                for message in (Message("terminal.console_at", url=link), *remarks):
                    say(message)
                if risk := risk_of(settings.state):
                    warn(risk)
                if browse:
                    open_in_browser(link)
                await until(campaigns)

    run_until_stopped(serve())


@click.command()
@click.option("--until-done", is_flag=True)
@no_browser_option
@config_option
def run(until_done: bool, no_browser: bool, config: Path) -> None:
    from pbp.host.service.scheduler import Running
    from pbp.host.settings.config import empty_config, read_config

    source = click.get_current_context().get_parameter_source("config")
    first_run = source is ParameterSource.DEFAULT and not config.exists()
    settings = empty_config(config) if first_run else read_config(config)
    if until_done and not settings.campaigns:
        raise BadInput("terminal.run.no_campaign", config=config)
    until = Running.done if until_done else Running.stopped
    _serve(settings, browse=not (no_browser or until_done), until=until)


@click.command("open")
@click.option("--config", type=FILE)
def open_console(config: Path | None) -> None:
    import asyncio
    import webbrowser

    from pbp.host.service.process import AlreadyRunning, link_of_the_run_in, log_for_the_console
    from pbp.host.settings.config import config_in_force, empty_config, read_config

    log_for_the_console()
    path = config or Path.home() / _USUAL_FOLDER / "scheduler.toml"
    state = (config_in_force(path) if path.exists() else empty_config(path)).state
    while not (link := link_of_the_run_in(state)):
        with suppress(AlreadyRunning):  # another double-click got there first
            settings = read_config(path) if path.exists() else empty_config(path)
            remark = Message("terminal.keep_this_window", folder=path.parent.absolute())
            # It stays open even if every database has failed, since restoring is done there.
            return _serve(settings, remark, browse=True, until=lambda _: asyncio.Event().wait())
    say(Message("terminal.console_at", url=link))
    webbrowser.open(link)
    return None
