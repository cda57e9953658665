"""Commands that start the local board."""

from pathlib import Path

import click

from pbp.cli.common import language_option, no_browser_option, open_in_browser, run_until_stopped

_FOLDER = click.Path(file_okay=False, path_type=Path)
_PORT = click.IntRange(0, 65535)


@click.command()
@click.option(
    "--rules",
    type=click.Choice(["grail", "domination"]),
    default="grail",
    show_default=True,
    help="The game.",
)
@language_option
@click.option("--state", type=_FOLDER, help="Where to keep it.  [default: a new temporary folder]")
@click.option("--seed", type=int, help="Play the same war every time.")
@click.option("--headless", is_flag=True, help="Play to the end at full speed, and exit.")
@click.option("--port", type=_PORT, default=0, help="The board's port.  [default: a free one]")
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
    """Play a war on a local board. Watch it, or join in, in a browser."""
    import tempfile

    from pbp.demo import show

    def ready(address: object, console: str) -> None:
        if headless:
            return
        click.echo(f"The thread is at {address}")
        click.echo(f"Answer a call there, or a stand-in will in {show.PATIENCE_SECONDS} seconds.")
        click.echo(f"The console is at {console}")
        click.echo("Ctrl+C stops the demo.")
        for url in () if no_browser else (console, str(address)):
            open_in_browser(url)

    def ended(dat: Path) -> None:
        click.echo(f'The game has ended.\n  pbp read "{dat}"\n  pbp verify "{dat}"')
        click.echo(f'  pbp archive demo --config "{folder / "scheduler.toml"}" --out demo-site')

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
@click.option("--state", type=_FOLDER, default="state", show_default=True, help="Where it is kept.")
@click.option("--port", type=_PORT, default=8787, show_default=True, help="0 takes a free one.")
@click.option(
    "--interval",
    type=click.IntRange(0, 3600),
    default=0,
    help="Seconds between one poster's posts.",
)
def board(state: Path, port: int, interval: int) -> None:
    """Serve a 2ch-compatible board on this computer, to rehearse on."""
    import asyncio

    from pbp.localboard.board import NAME, Board
    from pbp.localboard.server import make_app
    from pbp.post import Limits
    from pbp.serving import serving

    async def serve() -> None:
        app = make_app(Board(state / "threads", Limits(interval=interval)))
        async with serving(app, port) as root:
            click.echo(f"The board is at {root}/{NAME}/\nCtrl+C stops it.")
            await asyncio.Event().wait()

    run_until_stopped(serve())
