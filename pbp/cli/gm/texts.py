"""Commands that take their text from a file: the GM's story, a sheet or a saved thread."""

import sys
from pathlib import Path

import click

from pbp.boards.saved import MOST_BYTES, bytes_of
from pbp.cli.common import FILE, print_table, say, warn
from pbp.cli.gm.group import NamedCampaign, gm
from pbp.errors import BadInput
from pbp.files import read_text, write_atomically
from pbp.host.gm import desk, operations
from pbp.host.gm.operation import Upload
from pbp.messages import Message
from pbp.render import mlt

_IMPORTED_AGAIN = Message("gm.terminal.imported_again")
_FILE_OR_DASH = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def _upload(path: Path) -> Upload:
    return Upload(str(path), bytes_of(path))


def _file_or_pasted(path: Path) -> Upload:
    if str(path) != "-":
        return _upload(path)
    if sys.stdin.isatty():
        say(Message("gm.terminal.paste_here", windows=sys.platform == "win32"), err=True)
    return Upload(Message("gm.pasted_text"), sys.stdin.buffer.read(MOST_BYTES + 1))


@gm.command()
@click.argument("text", nargs=-1)
@click.option("--file", type=FILE)
@click.pass_obj
def post(target: NamedCampaign, text: tuple[str, ...], file: Path | None) -> None:
    if bool(text) == bool(file):
        raise BadInput("gm.terminal.lines_or_file")
    target.run(operations.POST, words=read_text(file) if file else "\n".join(text))


@gm.command()
@click.option("--import", "source", type=FILE)
@click.option("--export", type=FILE)
@click.option("--utf8", is_flag=True)
@click.option("--raise", "raised", type=click.IntRange(1))
@click.option("--drop", type=click.IntRange(1))
@click.option("--send", type=click.IntRange(1))
@click.pass_obj
def story(
    target: NamedCampaign,
    source: Path | None,
    export: Path | None,
    utf8: bool,
    raised: int | None,
    drop: int | None,
    send: int | None,
) -> None:
    if export and export.exists():
        raise BadInput("backup.exists", path=export)
    wanted = [
        (operations.IMPORT, source and _upload(source)),
        (operations.RAISE, raised),
        (operations.DROP, drop),
        (operations.SEND, send),
    ]
    remarks: list[object] = []
    with target.opened() as session:  # all of them in one transaction, or else none
        for operation, value in (each for each in wanted if each[1]):
            values = {operation.arguments[0].name: value}
            if operation is operations.IMPORT and operation.doubt:
                remarks.append(operation.doubt(session, **values) and _IMPORTED_AGAIN)
            remarks.append(operation.run(session, **values))
        pages = session.store.pages()
    for remark in remarks:
        if isinstance(remark, Message):
            warn(remark)
    if export:
        write_atomically(export, mlt.write(pages, utf8=utf8))
    print_table(
        [Message("gm.terminal.page"), Message("gm.terminal.lines"), Message("gm.terminal.ends")],
        (
            (n, page.count("\n") + 1, " ".join(page.split())[-50:])
            for n, page in enumerate(pages, 1)
        ),
    )


@gm.command()
@click.argument("file", type=_FILE_OR_DASH)
@click.pass_obj
def feed(target: NamedCampaign, file: Path) -> None:
    fed = _file_or_pasted(file)
    desk.start(target.desk.config, target.name)
    target.run(operations.FEED, file=fed)


@gm.command()
@click.argument("file", type=_FILE_OR_DASH)
@click.option("--name")
@click.option("--secret", is_flag=True)
@click.option("--yes", "-y", is_flag=True)
@click.pass_obj
def sheet(target: NamedCampaign, file: Path, name: str | None, secret: bool, yes: bool) -> None:
    target.run(operations.SHEET, yes, file=_file_or_pasted(file), name=name, secret=secret)
