"""`pbp gm NAME …`: the GM's operations from a terminal."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pbp.cli.common import config_option, json_option, print_json, print_table
from pbp.errors import BadInput, Failure

if TYPE_CHECKING:
    from pbp.host.campaign import Campaign
    from pbp.host.revisions import Proposal


@dataclass
class Target:
    name: str
    config: Path

    def opened(self, *, write: bool = True) -> "AbstractContextManager[Campaign]":
        from pbp.host.config import read_config
        from pbp.host.gm import opened

        return opened(read_config(self.config), self.name, write=write)

    def catch_up(self, *, always: bool = False) -> None:
        from pbp.boards.client import Unreachable, Unreadable
        from pbp.host.config import read_config
        from pbp.host.gm import catch_up

        try:
            catch_up(read_config(self.config), self.name, always=always)
        except (Unreachable, Unreadable) as error:
            click.echo(f"pbp: {error}; going by what was last read", err=True)


class _GmGroup(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let --config stand anywhere, as it does with every other command."""
        for index, word in enumerate(args):
            if word == "--config" or word.startswith("--config="):
                end = index + (2 if word == "--config" else 1)
                args = [*args[index:end], *args[:index], *args[end:]]
                break
        if args[-1:] in (["--help"], ["-h"]) and not set(args) & set(self.commands):
            args = ["--help"]
        return super().parse_args(ctx, args)


@click.group(cls=_GmGroup, invoke_without_command=True)
@click.argument("name")
@config_option
@click.pass_context
def gm(context: click.Context, name: str, config: Path) -> None:
    """See, release, rule on, edit and undo a campaign, also while it runs."""
    context.obj = Target(name, config)
    if context.invoked_subcommand is None:
        context.invoke(show)


_yes = click.option("--yes", "-y", is_flag=True, help="Commit without asking.")


def _say_what_is_next(campaign: "Campaign") -> None:
    from pbp.host.status import status_of

    if campaign.file.problem:
        click.echo(f"pbp: {campaign.file.problem}", err=True)
    status = status_of(campaign.store, campaign.entry)
    click.echo(f"{status.name}: {status.state}" + (f": {status.reason}" if status.reason else ""))


def _do(target: Target, operation: "Callable[[Campaign], object]") -> None:
    with target.opened() as campaign:
        operation(campaign)
    with target.opened(write=False) as campaign:
        _say_what_is_next(campaign)


def _revise(target: Target, yes: bool, propose: "Callable[[Campaign], Proposal]") -> None:
    """No lock is held while the GM reads, so the change is proposed again before it is made."""
    import difflib

    from pbp.host import revisions

    target.catch_up()
    with target.opened(write=False) as campaign:
        seen = revisions.preview(campaign, propose(campaign))
    changes = [line for line in difflib.ndiff(*seen) if line[0] in "+-" and line[1:].strip()]
    for line in changes:
        click.secho(line, fg="green" if line[0] == "+" else "red")
    if not changes:
        click.echo("Nothing changes so far. An edit holds as of the start of this step.")
    if not yes and not sys.stdin.isatty():
        raise Failure("nothing was changed; add --yes to commit this")
    if not yes and not click.confirm("Commit this?"):
        raise Failure("nothing was changed")

    def commit(campaign: "Campaign") -> None:
        proposal = propose(campaign)
        if revisions.preview(campaign, proposal) != seen:
            raise Failure("play has moved on meanwhile, and nothing was changed; try again")
        revisions.commit(campaign, proposal)

    _do(target, commit)


@gm.command()
@click.pass_obj
def show(target: Target) -> None:
    """The state with its secrets, the open question, and each post's verdict."""
    from pbp.host.gm import overview

    target.catch_up()
    with target.opened(write=False) as campaign:
        seen = overview(campaign)
        click.echo(seen.state + "\n")
        if seen.verdicts:
            rows = ((v.post, v.kind, v.reason, " ".join(b.split())[:50]) for v, b in seen.verdicts)
            print_table(["post", "verdict", "reason", "text"], rows)
            click.echo()
        if seen.question:
            click.echo(seen.question + (f"\n(default: {seen.default})\n" if seen.default else "\n"))
        if seen.file_changed:
            click.echo(f"{campaign.file.path} has changed: `pbp gm {target.name} reload`")
        _say_what_is_next(campaign)


@gm.command()
@click.option("--all", "everything", is_flag=True, help="Every waiting post, in order.")
@json_option
@click.pass_obj
def draft(target: Target, everything: bool, as_json: bool) -> None:
    """Print the next post: its name field and its body."""
    from pbp.boards.text import size
    from pbp.host.gm import drafts

    target.catch_up()
    with target.opened(write=False) as campaign:
        waiting, limits = drafts(campaign), campaign.thread.limits
    if not waiting and not as_json:
        click.echo("No draft is waiting.")
    for number, post in enumerate(waiting if everything else waiting[:1], 1):
        if as_json:
            print_json(vars(post))
            continue
        lines, room = limits.lines - post.body.count("\n") - 1, limits.size - size(post.body)
        click.echo(
            f"Draft {number} of {len(waiting)}, with room for {lines} more lines and {room} bytes.",
            err=True,
        )
        if number > 1:
            click.echo("\n" + "=" * 60)
        click.echo(f"Name: {post.name}\n\n{post.body}")


@gm.command()
@click.option("--all", "everything", is_flag=True, help="Every waiting post.")
@click.pass_obj
def release(target: Target, everything: bool) -> None:
    """Let the bot send the next draft."""
    from pbp.host import gm as operations

    _do(target, lambda campaign: operations.release(campaign, everything=everything))


_which_call = click.option(
    "--call", type=click.IntRange(0), help="The call's post, if several are open."
)


@gm.command(context_settings={"ignore_unknown_options": True})
@click.argument("answer", nargs=-1)
@click.option(
    "--post", type=click.IntRange(1), help="Take this post.  [default: the ambiguous one]"
)
@click.option("--pass", "pass_over", is_flag=True, help="Pass the post over instead.")
@_which_call
@click.pass_obj
def rule(
    target: Target, answer: tuple[str, ...], post: int | None, pass_over: bool, call: int | None
) -> None:
    """Answer a question that is yours, break a tie, or say what a post means."""
    from pbp.host import rulings

    if pass_over and answer:
        raise BadInput("give an answer or --pass, not both")
    if pass_over:
        _do(target, lambda campaign: rulings.rule_out(campaign, post, call))
    else:
        _do(target, lambda campaign: rulings.rule(campaign, " ".join(answer) or None, post, call))


@gm.command()
@_which_call
@click.pass_obj
def count(target: Target, call: int | None) -> None:
    """Close a vote now, with the ballots so far."""
    from pbp.host import rulings

    target.catch_up(always=True)
    _do(target, lambda campaign: rulings.count(campaign, call))


@gm.command()
@click.argument("length")
@_which_call
@click.pass_obj
def extend(target: Target, length: str, call: int | None) -> None:
    """Give the open call more time, such as 10m."""
    from pbp.host import rulings
    from pbp.host.config import parse_duration

    try:
        more = parse_duration(length)
    except ValueError as error:
        raise BadInput(str(error)) from None
    _do(target, lambda campaign: rulings.extend(campaign, more, call))


@gm.command()
@_which_call
@click.pass_obj
def dismiss(target: Target, call: int | None) -> None:
    """Forget a call that you wrote, or a post that was taken for one."""
    from pbp.host import rulings

    _do(target, lambda campaign: rulings.dismiss(campaign, call))


@gm.command()
@click.argument("text", nargs=-1)
@click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="Take it from here.")
@click.pass_obj
def post(target: Target, text: tuple[str, ...], file: Path | None) -> None:
    """Queue a post in your own words. Each TEXT is a line."""
    from pbp.files import read_text
    from pbp.host import gm as operations

    if bool(text) == bool(file):
        raise BadInput("give the post's lines, or --file")
    story = read_text(file) if file else "\n".join(text)
    _do(target, lambda campaign: operations.post(campaign, story))


@gm.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[DICE|TABLE] [PURPOSE]", nargs=-1)
@click.pass_obj
def roll(target: Target, words: tuple[str, ...]) -> None:
    """Have the thread roll 2d6+3, say, or on a table. With nothing, a d100."""
    from pbp.host import gm as operations

    _do(target, lambda campaign: operations.roll(campaign, " ".join(words)))


def _plain_command(path: str, summary: str, *, withdraws_call: bool = False) -> None:
    module, name = path.split(".")

    @gm.command(name, help=summary)
    @click.pass_obj
    def command(target: Target) -> None:
        if withdraws_call:  # which must not be one that somebody has just answered
            target.catch_up(always=True)
        _do(target, getattr(import_module(f"pbp.host.{module}"), name))


_plain_command("rulings.recall", "Withdraw the open call, and call again.", withdraws_call=True)
_plain_command(
    "gm.close", "End the night's play with a post of where things stand.", withdraws_call=True
)
_plain_command("gm.discard", "Drop the next draft.")
_plain_command("gm.pause", "Stop reading and posting.")
_plain_command("gm.resume", "Go on after a pause, or open the next night's play.")
_plain_command("gm.end", "End a free campaign.", withdraws_call=True)


@gm.command()
@click.option("--last", type=click.IntRange(1), default=60, show_default=True, help="Entries.")
@click.pass_obj
def log(target: Target, last: int) -> None:
    """What has happened, with what the thread has not seen marked by *."""
    with target.opened(write=False) as campaign:
        entries = campaign.store.journal_tail(last)
    for kind, data in entries:
        if kind == "event":
            for line in filter(None, data["text"].split("\n")):
                click.echo(f"{' ' if data['public'] else '*'} {line}")
        elif kind == "result":
            for line in filter(None, data["text"].split("\n")):
                click.echo(f"  {line}")
        elif kind == "refusal":
            click.echo(f"# post {data['post']}: {data['reason']}")
        elif kind not in ("answer", "settlement", "release"):
            gone = data.get("retracted")
            click.echo(f"# {kind}" + (f": the last {gone} events no longer stand" if gone else ""))


@gm.command()
@click.pass_obj
def decisions(target: Target) -> None:
    """List the last day's decisions, the rivals' too, by place."""
    from pbp.host import revisions

    with target.opened(write=False) as campaign:
        made = revisions.decisions(campaign)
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
    from pbp.host import revisions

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
    from pbp.host import revisions

    _revise(target, yes, lambda campaign: revisions.overrule(campaign, place, " ".join(answer)))


def _setting(text: str) -> tuple[str, Any]:
    """A value is TOML where it can be, so that lists and true work, and otherwise plain text."""
    import tomllib

    key, equals, value = text.replace("＝", "=").partition("=")
    if not equals:
        raise BadInput(f"{text!r} sets nothing; write it like mana=50")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


@gm.command()
@click.argument("camp")
@click.argument("settings", metavar="KEY=VALUE...", nargs=-1, required=True)
@_yes
@click.pass_obj
def edit(target: Target, camp: str, settings: tuple[str, ...], yes: bool) -> None:
    """Change a camp, as of the start of this step: mana=50 seals=2 servant.str=60."""
    from pbp.host import revisions

    parsed = [_setting(text) for text in settings]
    _revise(target, yes, lambda campaign: revisions.set_values(campaign, camp, parsed))


@gm.command()
@_yes
@click.pass_obj
def reload(target: Target, yes: bool) -> None:
    """Take in your changes to the campaign file."""
    from pbp.host import revisions

    _revise(target, yes, revisions.reload)


@gm.command()
@click.argument("scene", type=click.Choice(["battle", "meeting"]))
@click.argument("camps", metavar="CAMP CAMP", nargs=2)
@_yes
@click.pass_obj
def insert(target: Target, scene: str, camps: tuple[str, str], yes: bool) -> None:
    """Put in a battle, which the first camp starts, or a meeting."""
    from pbp.host import revisions

    _revise(target, yes, lambda campaign: revisions.insert(campaign, scene, camps))


@gm.command()
@click.argument("step", required=False)
@_yes
@click.pass_obj
def skip(target: Target, step: str | None, yes: bool) -> None:
    """Skip this step, or the next STEP: events, action, talk or mana."""
    from pbp.host import revisions

    _revise(target, yes, lambda campaign: revisions.skip(campaign, step))
