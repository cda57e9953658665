"""Click's usage errors as messages of the catalogue."""

import traceback
from difflib import get_close_matches
from pathlib import Path

import click
from click.exceptions import NoSuchCommand

from pbp.messages import Message


def usage_message(error: click.UsageError) -> Message:
    context = error.ctx
    assert context is not None, "CatalogueContext gives every usage error its context"
    problem = _problem(error, context)
    return Message("terminal.usage.see_help", problem=problem, command=context.command_path)


def _problem(error: click.UsageError, context: click.Context) -> Message:
    command = context.command
    match error:
        case click.MissingParameter(param=click.Parameter() as parameter):
            return _missing(parameter, context)
        case click.BadParameter(param=click.Parameter() as parameter):
            fault = _fault_in_value(parameter.type, _refused_value(error))
            return Message("terminal.usage.invalid", name=_name(parameter, context), fault=fault)
        case click.NoSuchOption(option_name=name, possibilities=close):
            return Message("terminal.usage.no_such_option", name=name, close=close or [])
        case NoSuchCommand(command_name=name) if isinstance(command, click.Group):
            close = get_close_matches(name, command.list_commands(context))
            return Message("terminal.usage.no_such_command", name=name, close=close)
        case click.BadOptionUsage(option_name=name):
            option = next(each for each in command.get_params(context) if name in each.opts)
            if isinstance(option, click.Option) and option.is_flag:
                return Message("terminal.usage.takes_no_value", name=name)
            return Message("terminal.usage.needs_value", name=name)
    if isinstance(command, click.Group):
        return Message("terminal.usage.missing_command")
    # Extra arguments have no class of error, and are named only in its text, in parentheses.
    extra = error.message.partition("(")[2].removesuffix(")")
    return Message("terminal.usage.extra_arguments", text=extra)


def _name(parameter: click.Parameter, context: click.Context) -> str:
    if isinstance(parameter, click.Option):
        return max(parameter.opts, key=len)
    return parameter.make_metavar(context)


def _missing(parameter: click.Parameter, context: click.Context) -> Message:
    name = _name(parameter, context)
    if not isinstance(parameter, click.Option):
        return Message("terminal.usage.missing_argument", name=name)
    choices = parameter.type.choices if isinstance(parameter.type, click.Choice) else ()
    return Message("terminal.usage.missing_option", name=name, choices=[*choices])


def _refused_value(error: click.BadParameter) -> str:
    """Click's error does not keep the value, but the `ParamType.convert` that raised it does."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    calls = [frame.f_locals for frame in frames if frame.f_code.co_name == "convert"]
    return str(calls[-1]["value"]) if calls else ""


def _fault_in_value(kind: object, value: str) -> Message:
    match kind:
        case click.Choice(choices=choices):
            return Message("terminal.usage.not_a_choice", value=value, choices=[*choices])
        case click.IntRange(min=least, max=most) if _is_integer(value):
            return Message("terminal.usage.out_of_range", value=int(value), least=least, most=most)
        case click.types.IntParamType():
            return Message("terminal.usage.not_a_number", value=value)
        case click.Path(dir_okay=False) if Path(value).is_dir():
            return Message("terminal.usage.is_a_folder", value=value)
        case click.Path(file_okay=False) if Path(value).is_file():
            return Message("terminal.usage.is_a_file", value=value)
        case click.Path():
            return Message("terminal.usage.unreadable", value=value)
    return Message("terminal.usage.unusable", value=value)


def _is_integer(text: str) -> bool:
    try:
        int(text)
    except ValueError:
        return False
    return True
