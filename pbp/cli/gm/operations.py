"""Commands that are made from the table of operations."""

from collections.abc import Callable
from typing import Any

import click

from pbp.cli.gm.group import NamedCampaign, gm
from pbp.errors import BadInput
from pbp.host.gm import operations
from pbp.host.gm.operation import Argument, ArgumentKind, Operation
from pbp.host.settings.config import parse_duration

_SEVERAL_WORDS = (ArgumentKind.TEXT, ArgumentKind.SETTINGS)
_VALUE_OF: dict[ArgumentKind, Callable[[Any], object]] = {
    ArgumentKind.TEXT: lambda words: " ".join(words) or None,
    ArgumentKind.DURATION: parse_duration,
}


def _parameter(argument: Argument) -> click.Parameter:
    name, sort = argument.name, argument.sort
    kind = click.IntRange(argument.least) if sort is ArgumentKind.NUMBER else None
    if argument.option:
        flags = [f"--{argument.option}", *["-y"] * (argument.option == "yes")]
        return click.Option([*flags, name], type=kind, is_flag=sort is ArgumentKind.FLAG)
    return click.Argument(
        [name],
        type=kind,
        required=argument.required,
        nargs=-1 if sort in _SEVERAL_WORDS else 1,
        metavar=argument.placeholder,
    )


def _values(operation: Operation, given: dict[str, Any]) -> dict[str, object]:
    sorts = {argument.name: argument.sort for argument in operation.arguments}
    return {
        name: _VALUE_OF[sort](given[name]) if sort in _VALUE_OF else given[name]
        for name, sort in sorts.items()
    }


def _add_command(operation: Operation, **variants: Operation) -> None:
    """Each variant is a flag that runs another operation, with those arguments that it takes."""
    asks = operation.changes and not operation.only_loses_text

    @click.pass_obj
    def run(target: NamedCampaign, /, **given: Any) -> None:
        flag = next((flag for flag in variants if given[flag]), None)
        chosen = variants[flag] if flag else operation
        if extra := [a for a in operation.arguments if given[a.name] and a not in chosen.arguments]:
            raise BadInput("gm.terminal.not_both", argument=extra[0].name.upper(), flag=flag)
        target.run(chosen, given.get("yes", False), **_values(chosen, given))

    parameters = [
        *map(_parameter, operation.arguments),
        *(click.Option([f"--{flag}"], is_flag=True) for flag in variants),
        *([click.Option(["--yes", "-y"], is_flag=True)] if asks else []),
    ]
    # An answer such as -5 is no option.
    free_text = any(
        argument.sort is ArgumentKind.TEXT or operation is operations.SET
        for argument in operation.arguments
    )
    settings = {"ignore_unknown_options": free_text}
    gm.add_command(click.Command(operation.name, settings, run, parameters))


_add_command(operations.RULE, **{"pass": operations.PASS})
_add_command(operations.UNDO, edit=operations.UNDO_EDIT)
for plain in (
    *(operations.RELEASE, operations.DISCARD, operations.ROLL, operations.CALL),
    *(operations.COUNT, operations.EXTEND, operations.DISMISS, operations.RECALL),
    *(operations.CLOSE, operations.END, operations.PAUSE, operations.RESUME),
    *(operations.OVERRULE, operations.EDIT, operations.RELOAD, operations.INSERT, operations.SKIP),
    *(operations.SET, operations.UNSET, operations.NEXT, operations.RECAP),
    *(operations.BONUS, operations.CONTRACT, operations.PLAN),
    *(operations.SPLIT, operations.JOIN, operations.MOVE, operations.STAY, operations.WITHHOLD),
):
    _add_command(plain)
