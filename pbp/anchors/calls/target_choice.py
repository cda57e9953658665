"""Which of the candidates in a GM's post name the posts that decide.

`↓2` and `>>105` do wherever they stand. `+2`, `次のレス` and `魔力↓3` have everyday meanings too,
and need the rest of the post to bear them out.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from pbp.anchors.calls.options import Listed
from pbp.anchors.calls.question_terms import Unclear
from pbp.anchors.calls.sentences import CALLING, DICE, Sentence, own_words, sentence_of
from pbp.anchors.calls.tokens import Style, Target, Token, first
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.model.terms import FARTHEST

MOST_QUESTIONS = 30

_NEAR = 100
"""A number with no `>>` is taken for a post's only if it is at most this far ahead."""
_REPLYING = words.pattern("replying")
_HOUSEKEEPING = words.pattern("housekeeping")
_DECIDING = words.pattern("settling")
_TELLING = words.pattern("telling")
_POSSESSIVE = words.pattern("possessives")
_RANK = words.pattern("ranks", before=r"\W{0,9}第?[0-9]{1,3} ?")
_RISE = lazily(r"↑ ?[0-9]|(?<!\w)[上中][0-9](?!\w)")
_STROKE = lazily(r"[/\\_|]")
_AFTER_A_FIGURE = lazily(r"[0-9]\w{0,2}%?[ (]*↓ ?[0-9]")
_A_RULE = words.pattern("stating", before=r" *[・*●○■□◆◇-].{0,80}", after=r"\W{0,3}")
_WEAK = (Style.EVERYDAY, Style.PLUS, Style.NUMBER, Style.HANDING_ON)


@dataclass(frozen=True)
class Aimed:
    line: int
    token: Token
    target: Target
    offsets: tuple[int, ...]


def targets_in(
    lines: list[str], found: list[list[Token]], lists: list[Listed], number: int, thread: str | None
) -> list[Aimed]:
    candidates = [
        (index, token, token.value)
        for index, row in enumerate(found)
        if first(row, "target") and not _HOUSEKEEPING.search(lines[index])
        for token in row
        if isinstance(token.value, Target) and token.value.thread in (None, thread)
    ]
    post = _Post(lines, found, lists)
    aimed, problem = [], None
    for index, token, target in post.without_scores(candidates):
        start = 0 if target.relative else number
        ahead = target.spans[0][0] - start
        if target.style is Style.NUMBER and not 0 < ahead <= _NEAR:
            continue
        if ahead <= 0:
            problem = "past" if _was_meant(lines[index], found[index], token, target) else problem
        elif target.wish and target.spans[0][0] % 1000 == 0:
            problem = "wish"
        elif (calls := post.calls(index, token, target)) is None:
            problem = "unsure"
        elif calls:
            aimed.append(Aimed(index, token, target, _offsets(target, start)))
        if len(aimed) > MOST_QUESTIONS:
            raise Unclear("too_many")
    if not aimed and (problem := problem or post.problem):
        raise Unclear(problem)
    return [each for each in aimed if each.target.style not in _WEAK] or aimed


def _was_meant(line: str, row: list[Token], token: Token, target: Target) -> bool:
    """Return whether a pointer to an earlier post is a call that came too late, and no reply."""
    calling = first(row, "calling", "replacing")
    if not calling or calling.start >= token.start or target.spans[0][0] <= 1:
        return False
    return not (_POSSESSIVE.match(line, token.end) or _REPLYING.search(line))


def _has_neighbours(lines: list[str], index: int) -> bool:
    """A polite sentence with a bullet, among others that have one, is a rule of the thread."""
    return (
        sum(
            each.lstrip()[:1] == lines[index].lstrip()[0]
            for each in lines[max(index - 1, 0) : index + 2]
        )
        > 1
    )


def _is_in_art(line: str, token: Token) -> bool:
    """`下` and `3` also serve as shading, between strokes and in a line with no words."""
    touches = _STROKE.fullmatch(line[token.start - 1 : token.start]) is not None
    return (
        touches
        and token.text[0] == "下"
        and len(own_words(line)) < 6
        and len(_STROKE.findall(line)) > 3
    )


def _offsets(target: Target, start: int) -> tuple[int, ...]:
    if any(high < low for low, high in target.spans):
        raise Unclear("reversed")
    if target.spans[-1][1] - start > FARTHEST:
        raise Unclear("too_far")
    offsets = tuple(n - start for low, high in target.spans for n in range(low, high + 1))
    return tuple(range(1, offsets[0] + 1)) if target.up_to and len(offsets) == 1 else offsets


_Candidate = tuple[int, Token, Target]


class _Post:
    def __init__(self, lines: list[str], found: list[list[Token]], lists: list[Listed]) -> None:
        self._lines, self._found = lines, found
        self._kinds = [{token.kind for token in row} for row in found]
        written = [index for index, line in enumerate(lines) if line.strip()]
        self._one_line = len(written) == 1
        self._edges = {n for each in lists for n in (each.first_line - 1, each.last_line + 1)}
        self._edges.update(written[-1:])
        self._asks = bool(lists) or any("?" in line for line in lines)
        listed = {n for each in lists for n in range(each.first_line, each.last_line + 1)}
        rises = any("↑" in label for each in lists for label in each.labels.values())
        falls = [token.text for n in listed for token in found[n] if token.kind == "target"]
        ranking = rises or len(set(falls)) < len(falls)
        rises = any(re.search("↑ ?[0-9]", line) for line in lines)
        self._charts = {
            index
            for index, line in enumerate(lines)
            if "target" in self._kinds[index] and not self._kinds[index] & CALLING
            if _RISE.search(line)
            or (rises and _AFTER_A_FIGURE.search(line))
            or (_RANK.match(line) and "(↓" in line)
            or (index in listed and ranking)
        }
        self.problem: str | None = None

    def without_scores(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """`魔力↓3` is a loss, unless it is one of a series `↓1`, `↓2`, `↓3` that is asked for."""
        numbered = [
            each for each in candidates if each[2].relative and each[2].style is not Style.BARE
        ]
        scores = [each for each in numbered if each[2].style is Style.SCORE]
        series = all(a[2].spans[-1][1] + 1 == b[2].spans[0][0] for a, b in pairwise(numbered))
        if scores and series and len(numbered) > 1:
            asked = any(kinds & (DICE | {"calling", "numbers"}) for kinds in self._kinds)
            if asked or len(numbered) - len(scores) > 1:
                return candidates
            if len(numbered) > 2:
                self.problem = "unsure"
                return []
        losses = {index for index, _, _ in scores if not self._kinds[index] & CALLING}
        sheets = {index for index in losses if "/" in self._lines[index]}
        return [
            (index, token, target)
            for index, token, target in candidates
            if not (index in losses and target.style is Style.SCORE)
            if not (target.relative and (index in sheets or index in self._charts))
        ]

    def calls(self, index: int, token: Token, target: Target) -> bool | None:
        """Return whether the candidate is a call's target, or None where that cannot be told."""
        line, style = self._lines[index], target.style
        if _A_RULE.fullmatch(line) and _has_neighbours(self._lines, index):
            return False
        if style is Style.BARE:
            alone = (
                index in self._edges and len(line) < 200 and line.strip() == "↓" * line.count("↓")
            )
            return alone or bool(self._kinds[index] & (CALLING | {"no_repeats"}))
        if style in (Style.PLAIN, Style.SCORE, Style.NUMBER):
            return not _is_in_art(line, token)
        sentence = sentence_of(line, self._found[index], token)
        calling = bool(sentence.kinds & CALLING)
        if style is Style.HANDING_ON:
            apart = not line[token.start - 1 : token.start].isalpha()
            return not sentence.after and (apart or "rejecting" in sentence.kinds)
        if style is Style.PLUS:
            # A bonus to a die is written so too.
            alone = self._one_line and not own_words(line) and line.count("+") == 1
            asked = self._asks or alone or "calling" in sentence.kinds
            return asked and not (sentence.before or sentence.after or sentence.kinds & DICE)
        if style is Style.ROUGH:
            return None if calling or not (sentence.after or target.up_to) else False
        if style is Style.EVERYDAY:
            return self._everyday(sentence, calling)
        talks = sentence.runs_on or (sentence.is_prose and sentence.after)
        return calling or not talks or bool(_DECIDING.search(sentence.text))

    def _everyday(self, sentence: Sentence, calling: bool) -> bool | None:
        if _TELLING.search(sentence.text):
            return False
        if _DECIDING.search(sentence.text):
            return True
        if sentence.after or sentence.is_prose:
            return False
        return calling or self._asks or not sentence.before or None
