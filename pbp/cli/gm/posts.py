"""What waits to be posted, and stopping and starting play."""

from pathlib import Path

import click

from pbp.cli.common import FILE, json_option, print_json, print_table
from pbp.cli.gm.group import Target, do, gm, plain_command
from pbp.errors import BadInput


@gm.command()
@click.option("--all", "everything", is_flag=True, help="Every waiting post, in order.")
@click.option("--before", type=FILE, help="Story or art to go above the next draft.")
@click.option("--after", type=FILE, help="And below it.")
@json_option
@click.pass_obj
def draft(
    target: Target, everything: bool, before: Path | None, after: Path | None, as_json: bool
) -> None:
    """Print the next post: its name field and its body."""
    from pbp.boards.text import size
    from pbp.files import read_text
    from pbp.host.gm import controls as operations
    from pbp.host.outbox import story

    target.read_now()
    with target.opened() as campaign:
        paths = {"before": before, "after": after}
        story.write(campaign, **{name: read_text(path) for name, path in paths.items() if path})
        rows, limits = operations.waiting(campaign), campaign.thread.limits
        next_posts = story.preview(campaign, rows[0]) if rows else []
        waiting = [*next_posts, *operations.drafts(campaign)[1:]]
    if not waiting and not as_json:
        click.echo("No draft is waiting.")
    if rows and rows[0].state == "sending":
        click.echo("It has been sent once. Look at the thread before you paste it.", err=True)
    for number, post in enumerate(waiting if everything else next_posts, 1):
        if as_json:
            print_json({key: value for key, value in vars(post).items() if value is not None})
            continue
        lines = limits.lines - post.body.count("\n") - 1
        room = f"{lines} lines, {limits.size - size(post.body, limits.measure)} {limits.unit}"
        click.echo(f"Draft {number} of {len(waiting)}. Room left: {room}.", err=True)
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
    from pbp.host.gm import controls as operations

    do(target, lambda campaign: operations.release(campaign, everything=everything))


@gm.command()
@click.argument("text", nargs=-1)
@click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="Take it from here.")
@click.pass_obj
def post(target: Target, text: tuple[str, ...], file: Path | None) -> None:
    """Queue a post in your own words. Each TEXT is a line."""
    from pbp.files import read_text
    from pbp.host.outbox import story

    if bool(text) == bool(file):
        raise BadInput("give the post's lines, or --file")
    words = read_text(file) if file else "\n".join(text)
    do(target, lambda campaign: story.post(campaign, words))


@gm.command("story")
@click.option("--import", "source", type=FILE, help="Add the pages of an MLT file.")
@click.option("--export", type=FILE, help="Write the queue as one.")
@click.option("--utf8", is_flag=True, help="Export as UTF-8, and not Shift_JIS.")
@click.option("--raise", "raised", type=click.IntRange(1), help="Move this page up by one.")
@click.option("--drop", type=click.IntRange(1), help="Take this page out.")
@click.option("--send", type=click.IntRange(1), help="Post so many, from the first.")
@click.pass_obj
def story_queue(
    target: Target,
    source: Path | None,
    export: Path | None,
    utf8: bool,
    raised: int | None,
    drop: int | None,
    send: int | None,
) -> None:
    """List, change or send the queue of story posts."""
    from pbp.host.outbox import story
    from pbp.render import mlt

    if export and export.exists():
        raise BadInput(f"{export} exists already; name another file")
    with target.opened() as campaign:
        if source:
            story.add(campaign, mlt.read(source.read_bytes(), str(source)))
        for operation, number in ((story.move_up, raised), (story.drop, drop), (story.send, send)):
            if number:
                operation(campaign, number)
        pages = campaign.store.pages()
    if export:
        export.write_bytes(mlt.write(pages, utf8=utf8))
    rows = (
        (n, page.count("\n") + 1, " ".join(page.split())[-50:]) for n, page in enumerate(pages, 1)
    )
    print_table(["page", "lines", "ends with"], rows)


@gm.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[DICE|TABLE] [PURPOSE]", nargs=-1)
@click.pass_obj
def roll(target: Target, words: tuple[str, ...]) -> None:
    """Have the thread roll 2d6+3, say, or on a table. With nothing, a d100."""
    from pbp.host.gm import controls as operations

    do(target, lambda campaign: operations.roll(campaign, " ".join(words)))


plain_command(
    "controls.close", "End the night's play with a post of where things stand.", withdraws_call=True
)
plain_command("controls.discard", "Drop the next draft.")
plain_command("controls.pause", "Stop reading and posting.")
plain_command("controls.resume", "Go on after a pause, or open the next night's play.")
plain_command("controls.end", "End a free campaign.", withdraws_call=True)


@gm.command()
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="[default: NAME-sheets]"
)
@click.option("--text", is_flag=True, help="Plain text in place of a page.")
@click.pass_obj
def sheets(target: Target, out: Path | None, text: bool) -> None:
    """Write each seat's private sheet, to hand to its player."""
    from pbp.host.gm.views import sheets as sheets_of

    with target.opened(write=False) as campaign:
        files = sheets_of(campaign, plain=text)
    out = out or target.config.parent / f"{target.name}-sheets"
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_text(content, encoding="utf-8-sig")  # so that a phone need not guess
    click.echo(f"Wrote {len(files)} sheets in {out}. Give each player one, in private.")
