"""What waits to be posted, and stopping and starting play."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pbp.cli.common import json_option, print_json
from pbp.cli.gm.group import Target, do, gm, plain_command
from pbp.errors import BadInput

if TYPE_CHECKING:
    pass


@gm.command()
@click.option("--all", "everything", is_flag=True, help="Every waiting post, in order.")
@json_option
@click.pass_obj
def draft(target: Target, everything: bool, as_json: bool) -> None:
    """Print the next post: its name field and its body."""
    from pbp.boards.text import size
    from pbp.host.gm import drafts

    target.catch_up()
    with target.opened(write=False) as campaign:
        waiting, limits = drafts(campaign), campaign.thread.limits
    if not waiting and not as_json:
        click.echo("No draft is waiting.")
    for number, post in enumerate(waiting if everything else waiting[:1], 1):
        if as_json:
            print_json({key: value for key, value in vars(post).items() if value is not None})
            continue
        lines, room = (
            limits.lines - post.body.count("\n") - 1,
            limits.size - size(post.body, limits.measure),
        )
        click.echo(
            f"Draft {number} of {len(waiting)}. Room left: {lines} lines, {room} {limits.unit}.",
            err=True,
        )
        if number > 1:
            click.echo("\n" + "=" * 60)
        if post.title:
            click.echo(f"Title of the new thread: {post.title}")
        click.echo(f"Name: {post.name}\n\n{post.body}")


@gm.command()
@click.option("--all", "everything", is_flag=True, help="Every waiting post.")
@click.pass_obj
def release(target: Target, everything: bool) -> None:
    """Let the bot send the next draft."""
    from pbp.host import gm as operations

    do(target, lambda campaign: operations.release(campaign, everything=everything))


@gm.command()
@click.argument("text", nargs=-1)
@click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="Take it from here.")
@click.pass_obj
def post(target: Target, text: tuple[str, ...], file: Path | None) -> None:
    """Queue a post in your own words. Each TEXT is a line."""
    from pbp.files import read_text
    from pbp.host import gm as operations

    if bool(text) == bool(file):
        raise BadInput("give the post's lines, or --file")
    story = read_text(file) if file else "\n".join(text)
    do(target, lambda campaign: operations.post(campaign, story))


@gm.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[DICE|TABLE] [PURPOSE]", nargs=-1)
@click.pass_obj
def roll(target: Target, words: tuple[str, ...]) -> None:
    """Have the thread roll 2d6+3, say, or on a table. With nothing, a d100."""
    from pbp.host import gm as operations

    do(target, lambda campaign: operations.roll(campaign, " ".join(words)))


plain_command(
    "gm.close", "End the night's play with a post of where things stand.", withdraws_call=True
)
plain_command("gm.discard", "Drop the next draft.")
plain_command("gm.pause", "Stop reading and posting.")
plain_command("gm.resume", "Go on after a pause, or open the next night's play.")
plain_command("gm.end", "End a free campaign.", withdraws_call=True)


@gm.command()
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="[default: NAME-sheets]"
)
@click.option("--text", is_flag=True, help="Plain text in place of a page.")
@click.pass_obj
def sheets(target: Target, out: Path | None, text: bool) -> None:
    """Write each seat's private sheet, to hand to its player."""
    from pbp.host.gm import sheets as sheets_of

    with target.opened(write=False) as campaign:
        files = sheets_of(campaign, plain=text)
    out = out or target.config.parent / f"{target.name}-sheets"
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_text(content, encoding="utf-8-sig")  # so that a phone need not guess
    click.echo(f"Wrote {len(files)} sheets in {out}. Give each player one, in private.")
