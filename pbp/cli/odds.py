"""`pbp odds`: a battle's chances."""

from pathlib import Path

import click

from pbp.cli.common import FILE, json_option
from pbp.cli.playing import print_report


def _listed(text: str | None) -> list[str]:
    import re

    return [part.strip() for part in re.split("[,，、]", text or "") if part.strip()]


@click.command()
@click.argument("file", type=FILE)
@click.option("--ours", metavar="A,B", required=True)
@click.option("--theirs", metavar="C,D", required=True)
@click.option("--stats", metavar="X,Y,Z")
@click.option("--seals", type=click.IntRange(0), default=0)
@click.option("--use", metavar="SKILL,…")
@click.option("--home", type=click.Choice(["ours", "theirs"]))
@json_option
def odds(
    file: Path,
    ours: str,
    theirs: str,
    stats: str | None,
    seals: int,
    use: str | None,
    home: str | None,
    as_json: bool,
) -> None:
    from pbp.games.game import BattleQuery
    from pbp.games.registry import read_campaign

    campaign = read_campaign(file)
    picked = None if stats is None else _listed(stats)
    query = BattleQuery(_listed(ours), _listed(theirs), picked, seals, _listed(use), home)
    print_report(campaign.game.battle_odds(campaign, query), as_json)
