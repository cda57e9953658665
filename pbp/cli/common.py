"""What the commands share."""

import sys
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from pbp.post import Post, json_line

RULES = click.Choice(["grail", "domination", "free"])
LANGUAGE = click.Choice(["ja", "ko", "en"])
FILE = click.Path(dir_okay=False, path_type=Path)

config_option = click.option(
    "--config",
    type=FILE,
    default="scheduler.toml",
    show_default=True,
    help="The configuration file.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
no_browser_option = click.option("--no-browser", is_flag=True, help="Open no page in a browser.")
language_option = click.option(
    "--language",
    type=LANGUAGE,
    default="ja",
    show_default=True,
    help="Of the posts.",
)


def with_wildcards(context: object, parameter: object, names: Sequence[str]) -> tuple[str, ...]:
    """For an argument's callback: Windows leaves `*.dat` to the program."""
    from glob import glob

    return tuple(
        found
        for name in names
        for found in ("*" in name and sorted(glob(name.replace("[", "[[]")))) or [name]  # noqa: PTH207
    )


def print_json(value: object) -> None:
    click.echo(json_line(value))


def print_post(post: Post) -> None:
    click.echo(post.heading)
    click.echo("".join(f"    {line}\n" for line in post.body.split("\n")))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 400).print(table)


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Gives the function that moves it on."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(label, total=total)
        yield lambda done: progress.advance(task, done)


def run_until_stopped(work: Coroutine[object, object, None], *, log: bool = True) -> None:
    """Ctrl+C is the usual way to stop, and loses nothing: every step is committed as it is made."""
    import asyncio
    import logging
    from logging.handlers import QueueHandler, QueueListener
    from queue import SimpleQueue

    # Windows blocks whoever prints while text is selected, and that must not be the bot.
    lines: SimpleQueue[logging.LogRecord] = SimpleQueue()
    printer = QueueListener(lines, logging.StreamHandler(sys.stdout))
    if log:
        logging.basicConfig(
            format="%(asctime)s %(message)s", datefmt="%H:%M:%S", handlers=[QueueHandler(lines)]
        )
        logging.getLogger("pbp").setLevel(logging.INFO)
    printer.start()
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(work)
    finally:
        printer.stop()


def open_in_browser(url: str) -> None:
    """Only for somebody at a terminal. Some browsers do not return until they are closed."""
    import threading
    import webbrowser

    if sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
