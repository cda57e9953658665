"""The page that `--help` prints, from the catalogue's section `help`.

A command's texts are under its path: `gm.rule.summary`, an optional `gm.rule.details`, and a key
for each option's long flag, such as `gm.rule.post`. An option with no key there takes the one under
`shared`. A default that needs words has the option's key plus `_default`. The texts are plain
strings, since importing Jinja would take longer than all the rest.
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence

import click

from pbp import catalogue
from pbp.cli.columns import two_columns, wrapped
from pbp.messages import terminal

_WIDEST_PAGE = 78
_NARROWEST_PAGE = 50


def _texts() -> Mapping[str, str]:
    return catalogue.section("help", terminal().language)


def version_line(version: str) -> str:
    return _texts()["page.version"].format(version)


def help_page(context: click.Context) -> str:
    texts, command, path = _texts(), context.command, _path(context)
    width = max(_NARROWEST_PAGE, min(_WIDEST_PAGE, shutil.get_terminal_size().columns - 2))
    lines = wrapped(_usage(context), width, first=texts["page.usage"] + " ", rest=" " * 8)
    lines += ["", *wrapped(texts[_key(path, "summary")], width, first="  ", rest="  ")]
    if details := texts.get(_key(path, "details")):
        lines += wrapped(details, width, first="  ", rest="  ")
    options = [
        (_flags(option, context), _description(option, context))
        for option in command.get_params(context)
        if isinstance(option, click.Option) and not option.hidden
    ]
    lines += ["", texts["page.options"], *two_columns(options, width)]
    if isinstance(command, click.Group):
        names = command.list_commands(context)
        summaries = [(name, texts[_key([*path, name], "summary")]) for name in names]
        lines += ["", texts["page.commands"], *two_columns(summaries, width)]
    return "\n".join(lines)


def _path(context: click.Context) -> list[str]:
    """The path holds the names of the commands below `pbp`, like `["gm", "rule"]`."""
    return [*_path(context.parent), str(context.info_name)] if context.parent else []


def _key(path: Sequence[str], name: str) -> str:
    return ".".join([*path, name])


def _usage(context: click.Context) -> str:
    texts, command = _texts(), context.command
    pieces = [context.command_path, texts["page.any_options"]]
    for parameter in command.get_params(context):
        pieces += parameter.get_usage_pieces(context)
    if isinstance(command, click.Group):
        optional = command.invoke_without_command
        pieces.append(texts["page.optional_command" if optional else "page.command"])
    return " ".join(pieces)


def _flags(option: click.Option, context: click.Context) -> str:
    flags = ", ".join(sorted(option.opts, key=len))
    if option.is_flag:
        return flags
    if option.metavar or isinstance(option.type, click.Choice):
        return f"{flags} {option.make_metavar(context)}"
    kind = option.type.name.removesuffix(" range")
    return f"{flags} {_texts()[f'value.{kind}']}"


def _description(option: click.Option, context: click.Context) -> str:
    texts, flag = _texts(), max(option.opts, key=len).lstrip("-")
    own = _key(_path(context), flag)
    key = own if own in texts else f"shared.{flag}"
    remarks = texts["page.between_remarks"].join(_remarks(option, key, context))
    return f"{texts[key]}  [{remarks}]" if remarks else texts[key]


def _remarks(option: click.Option, key: str, context: click.Context) -> Iterator[str]:
    texts = _texts()
    if default := texts.get(f"{key}_default") or option.get_help_extra(context).get("default"):
        yield texts["page.default"].format(default)
    if isinstance(option.type, click.IntRange):
        least, most = option.type.min, option.type.max
        yield texts["page.at_least" if most is None else "page.range"].format(least, most)
    if option.required:
        yield texts["page.required"]
