"""The commands that start the local board."""

from pathlib import Path

import click

from pbp.cli.common import (
    RULES,
    language_option,
    no_browser_option,
    open_in_browser,
    run_until_stopped,
    say,
)
from pbp.games import RULESETS
from pbp.messages import Message

_FOLDER = click.Path(file_okay=False, path_type=Path)
_PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--rules", type=RULES, default=RULESETS[0], show_default=True)
@language_option
@click.option("--state", type=_FOLDER)
@click.option("--seed", type=int)
@click.option("--headless", is_flag=True)
@click.option("--port", type=_PORT, default=0)
@no_browser_option
def demo(
    rules: str,
    language: str,
    state: Path | None,
    seed: int | None,
    headless: bool,
    port: int,
    no_browser: bool,
) -> None:
    import tempfile

    from pbp.demo import show

    def ready(address: object, console: str) -> None:
        if headless:
            return
        say(Message("terminal.demo.thread_at", url=address))
        say(Message("terminal.demo.answer", seconds=show.PATIENCE_SECONDS))
        say(Message("terminal.console_at", url=console))
        say(Message("terminal.demo.how_to_stop"))
        for url in () if no_browser else (console, str(address)):
            open_in_browser(url)

    def ended(dat: Path) -> None:
        say(Message("terminal.demo.ended", dat=dat, config=folder / "scheduler.toml"))

    folder = state or Path(tempfile.mkdtemp(prefix="pbp-demo-"))
    run_until_stopped(
        show.demo(
            folder,
            rules,
            language,
            seed=seed,
            headless=headless,
            port=port,
            ready=ready,
            ended=ended,
        ),
        log=False,
    )


@click.command()
@click.option("--state", type=_FOLDER, default="state", show_default=True)
@click.option("--port", type=_PORT, default=8787, show_default=True)
@click.option("--interval", type=click.IntRange(0, 3600), default=0)
def board(state: Path, port: int, interval: int) -> None:
    import asyncio

    from pbp.localboard.board import NAME, ROOMY, Board
    from pbp.localboard.server import make_app
    from pbp.post import Limits
    from pbp.serving import serving

    async def serve() -> None:
        app = make_app(
            Board(state / "threads", Limits(interval=interval, title_size=ROOMY.title_size))
        )
        async with serving(app, port) as root:
            say(Message("terminal.board.serving", url=f"{root}/{NAME}/"))
            await asyncio.Event().wait()

    run_until_stopped(serve())
