"""Giving each of a post's targets the lists, tables and words that belong to it."""

from dataclasses import replace

from pbp.anchors.calls.drafts import Draft
from pbp.anchors.calls.options import Listed
from pbp.anchors.calls.outcome_tables import FoundTable
from pbp.anchors.calls.sentences import DICE, TIE
from pbp.anchors.calls.target_choice import MOST_QUESTIONS
from pbp.anchors.calls.tokens import Token, first
from pbp.anchors.calls.wanted import asks_for_own_words
from pbp.anchors.language import words

_ASKING_TO_ROLL = words.pattern("asking_to_roll")
ANYWHERE = {"voting", "race", "quorum", "comers", "first_answer", "no_repeats", "runoffs", "zero"}
ANYWHERE |= {TIE + "first", TIE + "gm"}
"""These kinds of token are for every question, wherever they stand."""
MODIFIERS = {"modifier", "modifier_total"}
_NEARBY = DICE | {"numbers", "polling", "calling", "free", "also_free", "counting", "tallying"}
_NEARBY |= {"tens", "last_digit", "reversing"}


def _nearest(drafts: list[Draft], block: Listed | FoundTable) -> Draft:
    return min(drafts, key=lambda d: max(block.first_line - d.line, d.line - block.last_line))


def _is_a_series(drafts: list[Draft]) -> bool:
    """Return whether the targets stand on lines in a row, or on one line."""
    return drafts[-1].line - drafts[0].line < len(drafts)


def _is_for_all(drafts: list[Draft], listed: Listed) -> bool:
    """Return whether a series such as `午前↓1`, `午後↓2` picks from the one list beside it."""
    others = (first(d.tokens, *DICE, "free") or asks_for_own_words(d.words) for d in drafts)
    return (
        _is_a_series(drafts)
        and not any(others)
        and not drafts[0].line <= listed.first_line <= drafts[-1].line
    )


def share_lists(drafts: list[Draft], lists: list[Listed], tables: list[FoundTable]) -> None:
    if not drafts:
        return
    if len(drafts) == len(lists):
        for draft, listed in zip(drafts, lists, strict=True):
            draft.lists.append(listed)
    elif len(lists) == 1 and _is_for_all(drafts, lists[0]):
        for draft in drafts:
            draft.lists += lists
    else:
        below = [listed for listed in lists if listed.first_line >= drafts[0].line]
        for listed in (below or lists)[:MOST_QUESTIONS]:
            _nearest(drafts, listed).lists.append(listed)
    if len(drafts) == len(tables):
        for draft, table in zip(drafts, tables, strict=True):
            draft.tables.append(table)
    elif len(tables) == 1 and not drafts[0].line < tables[0].first_line < drafts[-1].line:
        rolling = [draft for draft in drafts if first(draft.tokens, *DICE)]
        for draft in rolling or (drafts if _is_a_series(drafts) else [_nearest(drafts, tables[0])]):
            draft.tables += tables
    else:
        heads = bool(tables) and drafts[0].line <= tables[0].first_line
        for table in tables[:MOST_QUESTIONS]:
            above = (d for d in reversed(drafts) if heads and d.line <= table.first_line)
            next(above, _nearest(drafts, table)).tables.append(table)


def share_words(drafts: list[Draft], lines: list[str], found: list[list[Token]]) -> None:
    """Give each question the words on lines that hold no target."""
    if not drafts:
        return
    top = min([drafts[0].line, *(each.first_line for each in drafts[0].lists)]) - 2
    top = min([top, *(each.first_line - 2 for each in drafts[0].tables)])
    # `筋力↓1`, `敏捷↓2` on lines in a row are asked alike.
    series = _is_a_series(drafts) and all(d.label for d in drafts)
    for index, row in enumerate(found):
        kinds = {token.kind for token in row}
        near = (
            index >= top or bool(kinds & {"tens", "last_digit"} and kinds & DICE)
        ) and "target" not in kinds
        ruling = kinds & {"highest", "lowest", "opposing", "range", "each"} or (
            series and drafts[1:]
        )
        if not (_ASKING_TO_ROLL.search(lines[index]) or drafts[0].tables or ruling):
            kinds.discard("board_dice")
        timed = kinds & {"until", "vague"} and not drafts[0].targets
        if kinds & MODIFIERS:
            row[:] = _share_modifiers(drafts, index, lines[index], row)
        if kinds & ANYWHERE:
            owners = drafts
        elif near and (kinds & _NEARBY or timed):
            named = [d for d in drafts if d.label and d.label in lines[index]]
            last = next((d for d in reversed(drafts) if d.line <= index), drafts[0])
            for_all = series or kinds & {"each", "highest", "lowest", "ordering", "opposing"}
            owners = drafts if for_all and len(named) != 1 else named or [last]
        elif near and kinds & {"highest", "lowest", "ordering", "opposing", "adding"}:
            scored = all(d.tables or first(d.tokens, *DICE) for d in drafts)
            owners = (
                drafts
                if scored
                and index >= drafts[0].line - 2
                and len(drafts) + len(drafts[0].targets) > 2
                else []
            )
        else:
            continue
        for draft in owners:
            draft.tokens += row[:50]
        if owners:
            row[:] = [token for token in row if token.kind in ("leftover", "bound")]


def _share_modifiers(drafts: list[Draft], index: int, line: str, row: list[Token]) -> list[Token]:
    """A modifier on a line of its own is for the question that it names, or stands under.

    Return the line's other tokens, among them as left over any modifier that could be anybody's.
    """
    rest, start = [], 0
    for token in row:
        if token.kind not in MODIFIERS:
            rest.append(token)
            continue
        before, start = line[start : token.start], token.end
        named = [d for d in drafts if d.label and d.label.removesuffix("側")[:4] in before]
        above = [d for d in drafts if d.line < index]
        rolling = [d for d in drafts if d.tables or first(d.tokens, *DICE)] or drafts
        # Below a series, such as `筋力↓1` and `敏捷↓2`, it stands under all of them.
        in_its_block = above and not _is_a_series(drafts)
        if first(row, "each") or len(rolling) == 1:
            owners = rolling
        else:
            owners = named[:1] or (above[-1:] if in_its_block else [])
        for draft in owners:
            draft.tokens.append(token)
        if not owners:
            rest.append(replace(token, kind="leftover"))
    return rest


def merged(drafts: list[Draft]) -> list[Draft]:
    """A target that is written twice is one question, unless it has two lists."""
    by_targets: dict[tuple[int, ...], Draft] = {}
    for draft in drafts:
        kept = by_targets.setdefault(draft.targets, draft)
        if kept is not draft:
            kept.tokens += draft.tokens
            kept.lists += draft.lists
            kept.tables += [table for table in draft.tables if table not in kept.tables]
            kept.label = ""
    for draft in by_targets.values() if len(by_targets) > 1 else ():
        draft.label = draft.label or draft.prompt
    merged = list(by_targets.values())
    in_columns = 1 < len({draft.line for draft in merged}) <= len(merged) / 2
    return sorted(merged, key=lambda draft: draft.targets) if in_columns else merged
