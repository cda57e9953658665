"""Commands on the campaigns of a configuration."""

import gc
from pathlib import Path

import click

from pbp.cli.common import (
    RULES,
    config_option,
    json_option,
    language_option,
    no_browser_option,
    open_in_browser,
    print_json,
    print_table,
    run_until_stopped,
)
from pbp.errors import BadInput, Failure


@click.command()
@click.argument("name")
@click.option("--rules", type=RULES, required=True, help="The game.")
@click.option("--thread", metavar="URL", required=True, help="The thread to play in.")
@language_option
@config_option
def new(name: str, rules: str, thread: str, language: str, config: Path) -> None:
    """Write NAME.toml from the starter, and add it to the configuration."""
    from pbp.games.starter import starter
    from pbp.host.settings.new_campaign import propose

    proposed = propose(config, name, rules, thread)
    proposed.save(starter(rules, language))
    path = proposed.entry.file
    todo = {
        "free": f"Put your trip in {config} as gm_trip",
        "domination": "Set its number of seats",
    }.get(rules, "Make the roster yours")
    click.echo(f"Wrote {path} and added it to {config}. {todo}, then `pbp check` and `pbp run`.")


@click.command()
@json_option
@config_option
def check(as_json: bool, config: Path) -> None:
    """Check the files, and read each thread and its board's limits. Nothing is posted."""
    import asyncio
    from dataclasses import asdict

    from pbp.host import check as checking
    from pbp.host.settings.config import read_config

    findings = asyncio.run(checking.check(read_config(config)))
    for found in findings:
        if as_json:
            print_json({"ok": not found.problems, **asdict(found)})
            continue
        click.echo(f"{found.name}: {'FAILED' if found.problems else 'ok'}")
        if limits := found.limits:
            if found.posts is not None:
                click.echo(f"  thread: {found.title} ({found.posts} of {limits.posts} posts)")
            click.echo(f"  dialect: {found.dialect}")
            click.echo(
                f"  a post: {limits.lines} lines, {limits.size} {limits.unit}, {limits.line_size} "
                f"a line, one every {limits.interval} s"
            )
            if limits.in_a_row:
                click.echo(f"  in a row: {limits.in_a_row} of the board's last {limits.among}")
        for note in found.notes:
            click.echo(f"  note: {note}")
    if not findings and not as_json:
        click.echo(f"{config} has no campaign yet; add one with `pbp new`.")
    if problems := [f"{found.name}: {text}" for found in findings for text in found.problems]:
        raise Failure("\npbp: ".join(problems))


@click.command()
@click.option("--until-done", is_flag=True, help="Exit when every campaign has ended or paused.")
@no_browser_option
@config_option
def run(until_done: bool, no_browser: bool, config: Path) -> None:
    """Run every campaign, and serve the console."""
    from pbp.archive.keeping import keeping_archives
    from pbp.console.server import console
    from pbp.host.service.scheduler import running
    from pbp.host.settings.config import read_config

    settings = read_config(config)
    if until_done and not settings.campaigns:
        raise BadInput(f"{config} has no [[campaign]]; add one with `pbp new`")

    async def serve() -> None:
        async with (
            running(settings) as campaigns,
            console(campaigns) as link,
            keeping_archives(campaigns),
        ):
            # A full collection waits for the heap to grow by a quarter, so what is here to stay
            # would otherwise let spent game states pile up.
            gc.collect()
            gc.freeze()
            click.echo(f"The console is at {link}")
            if not (no_browser or until_done):
                open_in_browser(link)
            await (campaigns.done() if until_done else campaigns.stopped())

    run_until_stopped(serve())


@click.command()
@json_option
@config_option
def status(as_json: bool, config: Path) -> None:
    """Show how each campaign is doing, and what needs you."""
    from pbp.host.gm.status import read_status
    from pbp.host.settings.config import read_config

    settings = read_config(config)
    statuses = [read_status(settings, entry) for entry in settings.campaigns]
    if as_json:
        for each in statuses:
            print_json(vars(each))
    else:
        rows = ((s.name, s.state, s.call, s.thread, s.reason) for s in statuses)
        print_table(["name", "state", "call", "thread", "reason"], rows)


@click.command()
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A folder, or a name that ends in .zip.  [default: backups, beside the configuration]",
)
@config_option
def backup(out: Path | None, config: Path) -> None:
    """Save every campaign in one zip file, also while it runs."""
    from pbp.host import backup as backups

    click.echo(f"Wrote {backups.backup(config, out)}. It holds the dice keys, so keep it private.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("names", metavar="[NAME]...", nargs=-1)
@config_option
def restore(file: Path, names: tuple[str, ...], config: Path) -> None:
    """Put back a backup's campaigns, or only those named. Nothing is overwritten."""
    from pbp.host import backup as backups

    done = backups.restore(config, file, names)
    for path in done.set_aside:
        click.echo(f"The database that was there is now {path}.")
    for path in done.written:
        click.echo(f"Wrote {path}, which was missing.")
    click.echo(
        f"Restored {', '.join(done.names)}. `pbp run` catches up with what was played since."
    )
