"""Commands that show the GM something."""

from pathlib import Path

import click

from pbp.boards.text import size
from pbp.cli.common import FILE, json_option, print_json, print_post, print_table, say, warn
from pbp.cli.gm.group import NamedCampaign, gm, say_what_is_next
from pbp.files import read_text, write_atomically
from pbp.host.gm import operations, views
from pbp.host.gm.decisions import latest_decisions
from pbp.host.gm.plans import planned
from pbp.messages import Message, terminal
from pbp_engine.books.texts import written

_VERDICT_HEADINGS = [
    Message("terminal.heading.post"),
    Message("terminal.heading.verdict"),
    Message("terminal.heading.reason"),
    Message("terminal.heading.text"),
]


@gm.command()
@click.pass_obj
def show(target: NamedCampaign) -> None:
    target.notice_pastes()
    with target.opened() as session:
        seen = views.overview(session)
        click.echo(seen.state + "\n")
        if seen.verdicts:
            rows = (
                (v.post, *views.verdict_in_words(session, v), " ".join(body.split())[:50])
                for v, body in seen.verdicts
            )
            print_table(_VERDICT_HEADINGS, rows)
            click.echo()
        if seen.question:
            click.echo(seen.question)
            if seen.default:
                say(Message("gm.terminal.default", answer=seen.default))
            click.echo()
        say_what_is_next(session)


@gm.command()
@click.option("--all", "everything", is_flag=True)
@click.option("--before", type=FILE)
@click.option("--between", type=FILE)
@click.option("--after", type=FILE)
@json_option
@click.pass_obj
def draft(target: NamedCampaign, /, everything: bool, as_json: bool, **files: Path | None) -> None:
    target.notice_pastes()
    with target.opened() as session:
        operations.WRITE.run(session, **{at: f and read_text(f) for at, f in files.items()})
        posts, limits = views.next_posts(session), session.thread.limits
        for serial in posts.serials[: None if everything else 1]:
            operations.COPIED.run(session, serial)
    if posts.warning:
        warn(posts.warning)
    waiting = [*posts.now, *posts.later]
    if not waiting and not as_json:
        say(Message("gm.terminal.no_draft"))
    if posts.sent_once:
        say(Message("gm.terminal.sent_once"), err=True)
    for number, post in enumerate(waiting if everything else posts.now, 1):
        if as_json:
            print_json({key: value for key, value in vars(post).items() if value})
            continue
        room = Message(
            "gm.terminal.room",
            number=number,
            drafts=len(waiting),
            lines=limits.lines - post.body.count("\n") - 1,
            size=limits.size - size(post.body, limits.measure),
            unit=limits.unit,
        )
        say(room, err=True)
        if number > 1:
            click.echo("\n" + "=" * 60)
        if post.title:
            say(Message("gm.terminal.title", title=post.title))
        say(Message("gm.terminal.name", name=post.name))
        if post.mail:
            say(Message("gm.terminal.mail", mail=post.mail))
        click.echo(f"\n{post.body}")


@gm.command()
@click.option("--last", type=click.IntRange(1), default=60, show_default=True)
@click.pass_obj
def log(target: NamedCampaign, last: int) -> None:
    with target.opened(write=False) as session:
        lines = views.log(session, last)
    for mark, text in lines:
        click.echo(f"{mark} {terminal().say(text)}")


@gm.command()
@click.pass_obj
def decisions(target: NamedCampaign) -> None:
    with target.opened(write=False) as session:
        made = latest_decisions(session)
    print_table(
        [
            Message("gm.terminal.place"),
            Message("gm.terminal.answer"),
            Message("gm.terminal.others"),
        ],
        ((each.place, each.answer, ", ".join(each.others)) for each in made),
    )


@gm.command()
@click.pass_obj
def plans(target: NamedCampaign) -> None:
    target.notice_pastes()
    with target.opened(write=False) as session:
        foreseen = planned(session)
    if not foreseen:
        say(Message("gm.no_plans"))
        return
    headings: list[Message | str] = ["", Message("gm.terminal.plan"), ""]
    fixed = Message("gm.terminal.plan_fixed")
    print_table(headings, ((p.label, p.answer, fixed if p.fixed else None) for p in foreseen))


@gm.command()
@json_option
@click.pass_obj
def values(target: NamedCampaign, as_json: bool) -> None:
    target.notice_pastes()
    with target.opened(write=False) as session:
        sheets = views.values(session)
    every = [(sheet.name, view) for sheet in sheets for view in sheet.values]
    if as_json:
        for sheet, view in every:
            print_json({"sheet": sheet, "name": view.name, "value": view.value})
        return
    headings: list[Message | str] = [Message("books.sheet"), Message("books.value"), "", ""]
    secret = Message("gm.terminal.secret")
    print_table(
        headings,
        (
            (
                sheet,
                v.name,
                written(v.value) + f"/{v.most}" * (v.most is not None),
                (v.secret and secret) or None,
            )
            for sheet, v in every
        ),
    )


@gm.command()
@click.pass_obj
def lost(target: NamedCampaign) -> None:
    with target.opened(write=False) as session:
        posts = views.lost_posts(session)
    for url, fate, post in posts:
        say(Message("gm.terminal.lost", url=url, deleted=fate == "deleted"))
        print_post(post)
    if not posts:
        say(Message("gm.terminal.nothing_lost"))


@gm.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--text", is_flag=True)
@click.pass_obj
def sheets(target: NamedCampaign, out: Path | None, text: bool) -> None:
    with target.opened(write=False) as session:
        files = views.sheets(session, plain=text)
    out = out or target.config_path.parent / f"{target.name}-sheets"
    for name, content in files.items():
        write_atomically(out / name, content.encode("utf-8-sig"))  # so that a phone need not guess
    say(Message("gm.terminal.wrote_sheets", sheets=len(files), folder=out))


@gm.command("player-page")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path))
@click.pass_obj
def player_page(target: NamedCampaign, out: Path | None) -> None:
    with target.opened(write=False) as session:
        page = views.player_page(session)
    out = out or target.config_path.parent / f"{target.name}-player.html"
    write_atomically(out, page.encode())
    say(Message("gm.terminal.wrote_player_page", path=out))
