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


def _page_and_post(text: str) -> tuple[int | None, int]:
    """Read `105`, `2:105`, or the permalink `002.html#p105`."""
    if not (match := re.fullmatch(r"(?:(?:.*/)?(\d{1,6})(?:[:/：]|\.html#p))?(\d{1,6})", text)):
        raise BadInput("terminal.archive.names_no_post", text=text)
    return int(match[1]) if match[1] else None, int(match[2])


@click.command()
@click.argument("sources", metavar="[NAME | SOURCE...]", nargs=-1, callback=with_wildcards)
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--follow", type=click.IntRange(0, 1000), default=20, show_default=True)
@click.option("--gm", "authors", metavar="TRIP|ID", multiple=True)
@click.option("--withhold", metavar="[THREAD:]POST", multiple=True)
@click.option("--quotes", is_flag=True)
@click.option("--allow", metavar="[THREAD:]POST", multiple=True)
@click.option("--fresh", is_flag=True)
@click.option("--deleted", is_flag=True)
@click.option("--language", type=LANGUAGE)
@config_option
def archive(
    sources: tuple[str, ...],
    out: Path,
    follow: int,
    authors: tuple[str, ...],
    withhold: tuple[str, ...],
    quotes: bool,
    allow: tuple[str, ...],
    fresh: bool,
    deleted: bool,
    language: str | None,
    config: Path,
) -> None:
    import tempfile
    from contextlib import ExitStack
    from dataclasses import replace

    from pbp.archive.parts import Wishes, names_in
    from pbp.archive.site import build, keys_held_in

    withheld, allowed = ([*map(_page_and_post, texts)] for texts in (withhold, allow))
    wishes = Wishes(language, names_in(" ".join(authors)), withheld, quotes, allowed, fresh)
    first, *others = sources or ("",)
    with ExitStack() as stack:
        if others or not re.fullmatch(r"[\w-]+", first) or Path(first).is_file():
            from pbp.archive.sources import story_from

            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            held = set() if fresh else keys_held_in(out)
            story = story_from(sources, scratch, follow=follow, held=held, say=warn)
        else:
            from pbp.archive.campaigns import story_of
            from pbp.host.gm.desk import opened

            campaign = stack.enter_context(opened(read_settings(config), first, write=False))
            story = story_of(campaign, deleted=deleted)
            wishes = replace(wishes, language=language or campaign.file.language)
        bar = progress_bar(Message("terminal.archive.progress"), len(story.sources))
        built = build(story, out, wishes, stack.enter_context(bar))
    for remark in built.remarks:
        say(remark)
    index, files = out / "index.html", len(built.changed)
    say(Message("terminal.archive.written", path=index, threads=built.threads, files=files))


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
