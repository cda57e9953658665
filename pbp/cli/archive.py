"""The commands that archive and search what has been played."""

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
    read_settings,
    say,
    warn,
    with_wildcards,
)
from pbp.errors import BadInput
from pbp.messages import Message


def _thread_and_post(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(?:(\d{1,6})[:/：])?(\d{1,6})", text)):
        raise BadInput("terminal.archive.names_no_post", text=text)
    return int(match[1] or 1), int(match[2])


@click.command()
@click.argument(
    "sources", metavar="(NAME | SOURCE...)", nargs=-1, required=True, callback=with_wildcards
)
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--follow", type=click.IntRange(0, 1000), default=20, show_default=True)
@click.option("--gm", "trips", metavar="TRIP", multiple=True)
@click.option("--withhold", metavar="[THREAD:]POST", multiple=True)
@click.option("--deleted", is_flag=True)
@click.option("--language", type=LANGUAGE)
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
    import tempfile
    from contextlib import ExitStack

    from pbp.archive.campaigns import story_of
    from pbp.archive.site import build
    from pbp.archive.sources import story_from
    from pbp.host.gm.desk import opened

    withheld, [first, *others] = [_thread_and_post(text) for text in withhold], sources
    with ExitStack() as stack:
        if others or Path(first).is_file() or not re.fullmatch(r"[\w-]+", first):
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            story = story_from(
                sources,
                scratch,
                follow=follow,
                trips=[trip.removeprefix("◆") for trip in trips],
                withheld=withheld,
                say=warn,
            )
        else:
            campaign = stack.enter_context(opened(read_settings(config), first, write=False))
            story = story_of(campaign, deleted=deleted, withheld=withheld)
            language = language or campaign.file.language
        if beyond := [part for part, _ in withheld if not 0 < part <= len(story.parts)]:
            raise BadInput(
                "terminal.archive.no_such_thread", thread=beyond[0], threads=len(story.parts)
            )
        if story.parts[1:] and (bare := [text for text in withhold if text.isdecimal()]):
            raise BadInput("terminal.archive.which_thread", thread=len(story.parts), post=bare[0])
        bar = progress_bar(Message("terminal.archive.progress"), len(story.parts))
        written = build(story, out, language or "ja", stack.enter_context(bar))
    index, threads = out / "index.html", len(story.parts)
    say(Message("terminal.archive.written", path=index, threads=threads, files=len(written)))


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--campaign", "name")
@json_option
@config_option
def search(words: tuple[str, ...], name: str | None, as_json: bool, config: Path) -> None:
    from pbp.archive.searching import search as find

    settings, last = read_settings(config), None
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
        say(Message("terminal.search.nothing"))
