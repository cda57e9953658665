"""`pbp odds`: a Grail battle's chances."""

from pathlib import Path

import click

from pbp.cli.common import FILE, json_option, print_json, print_table


def _listed(text: str | None) -> list[str]:
    import re

    return [part.strip() for part in re.split("[,，、]", text or "") if part.strip()]


@click.command()
@click.argument("file", type=FILE)
@click.option("--ours", metavar="A,B", required=True, help="Sheets by name, the main first.")
@click.option("--theirs", metavar="C,D", required=True, help="The same for the enemy.")
@click.option("--stats", metavar="X,Y,Z", help="The three stats, such as str,end,agi.")
@click.option("--seals", type=click.IntRange(0), default=0, help="Seals that our side spends.")
@click.option(
    "--use", metavar="SKILL,…", help="Skills, Noble Phantasms or items that are declared."
)
@click.option("--home", type=click.Choice(["ours", "theirs"]), help="The side that is at home.")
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
    """Work out a battle: its rate with every term, or the chance of each pick."""
    from pbp.games.grail import odds as table

    battle = table.set_up(file, _listed(ours), _listed(theirs), seals, _listed(use), home)
    if stats is not None:
        worked = battle.worked(_listed(stats))
        if as_json:
            print_json(worked.figures)
        else:
            click.echo(worked.text)
    elif as_json:
        for pick in battle.picks():
            print_json(vars(pick))
    else:
        click.echo(battle.sides_text() + "\n")
        print_table(
            ["pick", "chance", "their best reply", "rate by third stat"],
            (
                (
                    *(pick.stat, f"{pick.chance:g}%", pick.reply),
                    "  ".join(f"{third} {rate}%" for third, rate in pick.rates.items()),
                )
                for pick in battle.picks()
            ),
        )
