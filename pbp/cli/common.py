"""What the commands share."""

import sys
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pbp.catalogue import LANGUAGES
from pbp.games import RULESETS
from pbp.messages import Message, terminal

if TYPE_CHECKING:
    from pbp.host.settings.config import Config
    from pbp.post import Post

RULES = click.Choice(RULESETS)
LANGUAGE = click.Choice(LANGUAGES)
FILE = click.Path(dir_okay=False, path_type=Path)

# ㅛ and ㅜ are what the keys Y and N type while a Korean keyboard is in Hangul.
_YES = ("y", "yes", "はい", "예", "네", "ㅛ")
_NO = ("", "n", "no", "いいえ", "아니요", "아니오", "ㅜ")

config_option = click.option("--config", type=FILE, default="scheduler.toml", show_default=True)
json_option = click.option("--json", "as_json", is_flag=True)
no_browser_option = click.option("--no-browser", is_flag=True)
language_option = click.option("--language", type=LANGUAGE, default="ja", show_default=True)


def with_wildcards(context: object, parameter: object, names: Sequence[str]) -> tuple[str, ...]:
    """Expand `*.dat` in an argument, which Windows leaves to the program."""
    from glob import glob

    return tuple(
        found
        for name in names
        for found in ("*" in name and sorted(glob(name.replace("[", "[[]")))) or [name]  # noqa: PTH207
    )


def read_settings(path: Path) -> "Config":
    """Read the configuration in force, which is the last good one while the file has a typo."""
    from pbp.faults import log_faults_in
    from pbp.host.settings.config import config_in_force

    config = config_in_force(path)
    log_faults_in(config.state)
    if config.problem:
        warn(config.problem)
    return config


def say(message: Message, err: bool = False) -> None:
    click.echo(terminal().say(message), err=err)


def warn(message: Message | str) -> None:
    click.echo(f"pbp: {_in_words(message)}", err=True)


def confirm(message: Message) -> bool:
    """Ask until the answer is yes or no, in any of the languages. Enter alone means no."""
    from unicodedata import normalize

    question = terminal().say(Message("terminal.confirm.question", question=message))
    while True:
        typed = click.prompt(question, default="", show_default=False).strip().lower()
        if answers := {typed, normalize("NFKC", typed)} & {*_YES, *_NO}:
            return answers.pop() in _YES
        say(Message("terminal.confirm.again"))


def print_json(*values: object) -> None:
    from pbp.post import json_line

    sys.stdout.writelines(f"{json_line(value)}\n" for value in values)
    sys.stdout.flush()


def print_post(post: "Post") -> None:
    click.echo(post.heading)
    click.echo("".join(f"    {line}\n" for line in post.body.split("\n")))


def _in_words(cell: object) -> str:
    if isinstance(cell, Message):
        return terminal().say(cell)
    return "" if cell is None else str(cell)


def print_table(headings: Sequence[Message | str], rows: Iterable[Sequence[object]]) -> None:
    """A heading or a cell is a message or a plain value. None leaves a cell empty."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(_in_words(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_in_words(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 400).print(table)


@contextmanager
def progress_bar(label: Message, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a bar on standard error, and yield the function that moves it on by so many."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(terminal().say(label), total=total)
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
    """Open the page if somebody is at the terminal."""
    import threading
    import webbrowser

    if sys.stdout.isatty():
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
