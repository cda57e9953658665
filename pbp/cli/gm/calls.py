"""Rulings on an open call."""

import click

from pbp.cli.gm.group import Target, do, gm, plain_command
from pbp.errors import BadInput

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
    from pbp.host.gm import rulings

    if pass_over and answer:
        raise BadInput("give an answer or --pass, not both")
    if pass_over:
        do(target, lambda campaign: rulings.rule_out(campaign, post, call))
    else:
        do(target, lambda campaign: rulings.rule(campaign, " ".join(answer) or None, post, call))


@gm.command()
@_which_call
@click.pass_obj
def count(target: Target, call: int | None) -> None:
    """Close a vote now, with the ballots so far."""
    from pbp.host.gm import rulings

    target.read_now(always=True)
    do(target, lambda campaign: rulings.count(campaign, call))


@gm.command()
@click.argument("length")
@_which_call
@click.pass_obj
def extend(target: Target, length: str, call: int | None) -> None:
    """Give the open call more time, such as 10m."""
    from pbp.host.gm import rulings
    from pbp.host.settings.config import parse_duration

    try:
        more = parse_duration(length)
    except ValueError as error:
        raise BadInput(str(error)) from None
    do(target, lambda campaign: rulings.extend(campaign, more, call))


@gm.command()
@_which_call
@click.pass_obj
def dismiss(target: Target, call: int | None) -> None:
    """Forget a call that you wrote, or a post that was taken for one."""
    from pbp.host.gm import rulings

    do(target, lambda campaign: rulings.dismiss(campaign, call))


plain_command("rulings.recall", "Withdraw the open call, and call again.", withdraws_call=True)
