"""Commands on the campaigns of a configuration."""

from pathlib import Path

import click

from pbp.cli.common import (
    RULES,
    config_option,
    json_option,
    language_option,
    print_json,
    print_table,
    run_until_stopped,
)


@click.command()
@click.argument("name")
@click.option("--rules", type=RULES, required=True, help="The game.")
@click.option("--thread", metavar="URL", required=True, help="The thread to play in.")
@language_option
@config_option
def new(name: str, rules: str, thread: str, language: str, config: Path) -> None:
    """Write NAME.toml from the starter, and add it to the configuration."""
    from pbp.host.new import new_campaign

    path = new_campaign(config, name, rules, thread, language)
    click.echo(f"Wrote {path} and added it to {config}. Make the roster yours, then `pbp run`.")


@click.command()
@click.option("--until-done", is_flag=True, help="Exit when every campaign has ended or paused.")
@config_option
def run(until_done: bool, config: Path) -> None:
    """Poll the threads and run every campaign."""
    from pbp.host import scheduler
    from pbp.host.config import read_config

    run_until_stopped(scheduler.run(read_config(config), until_done=until_done))


@click.command()
@json_option
@config_option
def status(as_json: bool, config: Path) -> None:
    """Show how each campaign is doing, and what needs you."""
    from pbp.host.config import read_config
    from pbp.host.status import read_status

    settings = read_config(config)
    statuses = [read_status(settings, entry) for entry in settings.campaigns]
    if as_json:
        for each in statuses:
            print_json(vars(each))
    else:
        rows = ((s.name, s.state, s.call, s.thread, s.reason) for s in statuses)
        print_table(["name", "state", "call", "thread", "reason"], rows)
