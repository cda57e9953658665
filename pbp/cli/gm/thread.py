"""The thread itself: bringing it by hand, leaving it, and what it has lost."""

import sys
from pathlib import Path

import click

from pbp.cli.common import print_post
from pbp.cli.gm.group import Target, do, gm


@gm.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.pass_obj
def feed(target: Target, file: Path) -> None:
    """Read the thread from a saved page or its copied text. With -, paste it here."""
    from pbp.boards import saved
    from pbp.host.gm import desk
    from pbp.host.settings.config import read_config
    from pbp.host.sync import pasted_thread

    if str(file) != "-":
        fed = saved.read_saved(file)
    else:
        if sys.stdin.isatty():
            end = "Ctrl+Z and Enter" if sys.platform == "win32" else "Ctrl+D"
            click.echo(f"Paste the thread, and end with {end}.", err=True)
        fed = saved.parse_saved(sys.stdin.buffer.read(saved.MOST_BYTES + 1), "the pasted text")
    desk.start(read_config(target.config), target.name)
    do(target, lambda campaign: click.echo(f"New posts: {pasted_thread.feed(campaign, fed)}"))


@gm.command()
@click.argument("url")
@click.option("--yes", "-y", is_flag=True, help="Even if it looks like an unrelated thread.")
@click.pass_obj
def move(target: Target, url: str, yes: bool) -> None:
    """Go on in the thread at URL, with the open call."""
    from pbp.host.gm import desk
    from pbp.host.settings.config import read_config

    target.read_now(always=True)
    if link := desk.move(read_config(target.config), target.name, url, sure=yes):
        click.echo(f"For the old thread:\n{link}\n")
    do(target, lambda campaign: None)


@gm.command()
@click.pass_obj
def lost(target: Target) -> None:
    """Posts as they were before the board deleted or edited them."""
    from pbp.host.gm.views import lost_posts

    with target.opened(write=False) as campaign:
        posts = lost_posts(campaign)
    for url, fate, post in posts:
        click.echo(f"{fate} in {url}")
        print_post(post)
    if not posts:
        click.echo("No post that pbp has read has been deleted or edited.")


@gm.command()
@click.argument("post", type=click.IntRange(0))
@click.option("--thread", type=int, help="Counted from 1.  [default: the one that play is in]")
@click.option("--undo", is_flag=True, help="Let it in again.")
@click.pass_obj
def withhold(target: Target, post: int, thread: int | None, undo: bool) -> None:
    """Keep a post out of the archive."""
    from pbp.host.gm import controls as operations
    from pbp.host.gm import withholding

    with target.opened() as campaign:
        withholding.withhold(campaign, post, thread, undo=undo)
        for alert in operations.read_alerts(campaign):
            click.echo(alert)
