"""Looking at what has happened, and changing it."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from pbp.cli.common import print_table
from pbp.cli.gm.group import Target, do, gm
from pbp.errors import BadInput, Failure

if TYPE_CHECKING:
    from pbp.host.gm.revisions import Proposal
    from pbp.host.session import Session


_yes = click.option("--yes", "-y", is_flag=True, help="Commit without asking.")


def _revise(target: Target, yes: bool, propose: "Callable[[Session], Proposal]") -> None:
    from pbp.host.gm import revisions

    target.read_now()
    with target.opened(write=False) as session:
        changes = revisions.difference(session, propose(session))
    for line in changes:
        click.secho(line, fg="green" if line[0] == "+" else "red")
    if not changes:
        click.echo("Nothing changes so far. An edit holds as of the start of this step.")
    if not yes and not sys.stdin.isatty():
        raise Failure("nothing was changed; add --yes to commit this")
    if not yes and not click.confirm("Commit this?"):
        raise Failure("nothing was changed")
    do(target, lambda session: revisions.commit_as_seen(session, propose(session), changes))


@gm.command()
@click.option("--last", type=click.IntRange(1), default=60, show_default=True, help="Entries.")
@click.pass_obj
def log(target: Target, last: int) -> None:
    """What has happened, with what the thread has not seen marked by *."""
    from pbp.host.gm.views import log as lines_of

    with target.opened(write=False) as session:
        lines = lines_of(session, last)
    for mark, line in lines:
        click.echo(f"{mark} {line}")


@gm.command()
@click.pass_obj
def decisions(target: Target) -> None:
    """List the last day's decisions, the rivals' too, by place."""
    from pbp.host.gm import revisions

    with target.opened(write=False) as session:
        made = revisions.decisions(session)
    print_table(
        ["place", "answer", "others"], ((d.place, d.answer, ", ".join(d.others)) for d in made)
    )


@gm.command()
@click.argument("place", required=False)
@click.option("--edit", is_flag=True, help="Take back the last insert, skip or edit of the story.")
@_yes
@click.pass_obj
def undo(target: Target, place: str | None, edit: bool, yes: bool) -> None:
    """Take back the last decision, or all from PLACE on. Rolls stand."""
    from pbp.host.gm import revisions

    if edit and place:
        raise BadInput("give a PLACE or --edit, not both")
    _revise(target, yes, revisions.undo_edit if edit else lambda war: revisions.undo(war, place))


@gm.command(context_settings={"ignore_unknown_options": True})
@click.argument("place")
@click.argument("answer", nargs=-1, required=True)
@_yes
@click.pass_obj
def overrule(target: Target, place: str, answer: tuple[str, ...], yes: bool) -> None:
    """Change what was decided at PLACE, such as a rival's action."""
    from pbp.host.gm import revisions

    _revise(target, yes, lambda session: revisions.overrule(session, place, " ".join(answer)))


@gm.command()
@click.argument("camp")
@click.argument("settings", metavar="KEY=VALUE...", nargs=-1, required=True)
@_yes
@click.pass_obj
def edit(target: Target, camp: str, settings: tuple[str, ...], yes: bool) -> None:
    """Change a camp or a seat, as of the start of this step: mana=50 seals=2 servant.str=60."""
    from pbp.host.gm import revisions

    parsed = [revisions.setting(text) for text in settings]
    _revise(target, yes, lambda session: revisions.set_values(session, camp, parsed))


@gm.command()
@_yes
@click.pass_obj
def reload(target: Target, yes: bool) -> None:
    """Take in your changes to the campaign file."""
    from pbp.host.gm import revisions

    _revise(target, yes, revisions.reload)


@gm.command()
@click.argument("scene", type=click.Choice(["battle", "meeting"]))
@click.argument("camps", metavar="CAMP CAMP", nargs=2)
@_yes
@click.pass_obj
def insert(target: Target, scene: str, camps: tuple[str, str], yes: bool) -> None:
    """Put in a battle, which the first camp starts, or a meeting."""
    from pbp.host.gm import revisions

    _revise(target, yes, lambda session: revisions.insert(session, scene, camps))


@gm.command()
@click.argument("step", required=False)
@_yes
@click.pass_obj
def skip(target: Target, step: str | None, yes: bool) -> None:
    """Skip this step, or the next STEP: events, action, talk or mana."""
    from pbp.host.gm import revisions

    _revise(target, yes, lambda session: revisions.skip(session, step))
