"""Commands on what has been played."""

import re
from pathlib import Path

import click

from pbp.cli.common import (
    LANGUAGE,
    config_option,
    json_option,
    print_json,
    print_post,
    progress_bar,
    with_wildcards,
)
from pbp.errors import BadInput


def _post(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(?:(\d{1,6})[:/：])?(\d{1,6})", text)):
        raise BadInput(
            f"--withhold: {text!r} names no post; write 105, or 2:105 for the second thread's"
        )
    return int(match[1] or 1), int(match[2])


@click.command()
@click.argument(
    "sources", metavar="(NAME | SOURCE...)", nargs=-1, required=True, callback=with_wildcards
)
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The site's folder.")
@click.option(
    "--follow",
    type=click.IntRange(0, 1000),
    default=20,
    show_default=True,
    help="Earlier threads to fetch.",
)
@click.option(
    "--gm",
    "trips",
    metavar="TRIP",
    multiple=True,
    help="Whose posts make the digest.  [default: a guess]",
)
@click.option("--withhold", metavar="[THREAD:]POST", multiple=True, help="Leave this post out.")
@click.option("--deleted", is_flag=True, help="Keep a campaign's posts that the board has deleted.")
@click.option(
    "--language",
    type=LANGUAGE,
    help="Of the site.  [default: the campaign's, or ja]",
)
@config_option
def archive(
    sources: tuple[str, ...],
    out: Path,
    follow: int,
    trips: tuple[str, ...],
    withhold: tuple[str, ...],
    deleted: bool,
    language: str | None,
    config: Path,
) -> None:
    """Write a campaign, or any threads, as a site that opens from a folder."""
    import tempfile
    from contextlib import ExitStack

    from pbp.archive.campaigns import story_of
    from pbp.archive.site import build
    from pbp.archive.sources import story_from
    from pbp.host.gm.desk import opened
    from pbp.host.settings.config import read_config

    withheld, [first, *others] = [_post(text) for text in withhold], sources
    with ExitStack() as stack:
        if others or Path(first).is_file() or not re.fullmatch(r"[\w-]+", first):
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            story = story_from(
                sources,
                scratch,
                follow=follow,
                trips=[trip.removeprefix("◆") for trip in trips],
                withheld=withheld,
                say=lambda remark: click.echo(f"pbp: {remark}", err=True),
            )
        else:
            campaign = stack.enter_context(opened(read_config(config), first, write=False))
            story = story_of(campaign, deleted=deleted, withheld=withheld)
            language = language or campaign.file.language
        if beyond := [part for part, _ in withheld if not 0 < part <= len(story.parts)]:
            raise BadInput(f"--withhold: there is no thread {beyond[0]}, only {len(story.parts)}")
        if story.parts[1:] and (bare := [text for text in withhold if text.isdecimal()]):
            raise BadInput(f"--withhold: say which thread, as in {len(story.parts)}:{bare[0]}")
        written = build(
            story,
            out,
            language or "ja",
            stack.enter_context(progress_bar("Archiving", len(story.parts))),
        )
    click.echo(f"{out / 'index.html'} (threads: {len(story.parts)}, files written: {len(written)})")


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--campaign", "name", help="Look only in this one.")
@json_option
@config_option
def search(words: tuple[str, ...], name: str | None, as_json: bool, config: Path) -> None:
    """Find the stored posts that have all of WORDS, in whatever width or case."""
    from pbp.archive.searching import search as find
    from pbp.host.settings.config import read_config

    settings, last = read_config(config), None
    for campaign, thread, post in find(
        settings, [settings.entry(name)] if name else settings.campaigns, words
    ):
        if as_json:
            print_json({"campaign": campaign, "thread": thread, **post.as_json()})
            continue
        if thread != last:
            click.echo(f"== {campaign}: {thread}")
        print_post(post)
        last = thread
    if last is None and not as_json:
        click.echo("No stored post has that.")
