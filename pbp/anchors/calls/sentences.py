"""Telling the words of a call from the same words in a story, a report or a side rule.

`多数決` calls a vote, and does not in `多数決ではありません`. `↓1` names a post, and does not in
`連取りは↓1にずらします`. What decides is the sentence round the token, of which only a bounded
stretch is looked at.
"""

import re
from dataclasses import dataclass, replace

from pbp.anchors.calls.tokens import Target, Token, first
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily

DICE = frozenset({"comma", "seconds", "dice", "board_dice"})
METHODS = frozenset(
    {"voting", "polling", "race", "quorum", "comers", "first_answer", "runoffs", "tallying"}
)
CALLING = DICE | METHODS | {"calling", "replacing", "numbers", "free", "also_free"}
"""These kinds of token show a sentence to be about a call."""
TIE = "tie:"
"""This prefix marks the kind of a token that is about a tie alone."""

_REACH = 80
_STOP = lazily(r"[。!?()※|│┃]|\.(?= |\Z)|  |(?<=た)(?:が|けど|ので)、|지만")
_FILLER = words.pattern("filler")
_NEGATED = words.pattern("negations", before=" ?")
_NEGATING = words.pattern("negations_before", after=r" \Z")
_HABITUAL = words.pattern("habitual")
_PAST = words.pattern("past_tense", after=r"\W{0,9}\Z")
_REPORTED = words.pattern("reported", after=r"\W{0,9}\Z")
_A_BLANK = words.pattern("after_a_blank")
_NARRATING = words.pattern("narrating")
_OUTCOME = words.pattern("outcomes", before=" ?")
_ALLOWING = words.pattern("allowing")
_SLIDING = words.pattern("sliding")
_FIRST_OF_TIED = words.pattern("first_of_tied")


@dataclass(frozen=True)
class Sentence:
    text: str
    kinds: frozenset[str]
    before: str
    after: str
    """`before` and `after` are the words beside one token, without other tokens and filler."""
    runs_on: bool
    """Words of its own follow the token with no space between."""

    @property
    def is_past(self) -> bool:
        return bool(_PAST.search(self.text) or _NARRATING.search(self.text))

    @property
    def is_prose(self) -> bool:
        """English has spaces everywhere, so only the number of its words can tell."""
        latin = re.findall("[a-z]{2,}", f"{self.before} {self.after}", re.IGNORECASE)
        return len(latin) > 2 or (self.runs_on and len(self.after) > 4)


def own_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_ー][^\W\d_]*", _FILLER.sub(" ", text)))


def _bounds(line: str, token: Token) -> tuple[int, int]:
    start = max(0, token.start - _REACH)
    start = max((stop.end() for stop in _STOP.finditer(line, start, token.start)), default=start)
    stop = _STOP.search(line, token.end, token.end + _REACH)
    return start, stop.start() if stop else min(len(line), token.end + _REACH)


def sentence_of(line: str, row: list[Token], token: Token) -> Sentence:
    start, end = _bounds(line, token)
    inside = [other for other in row if start <= other.start < end]
    bare = list(line[start:end])
    for other in inside:
        for position in range(other.start, min(other.end, end)):
            bare[position - start] = " "
    before, after = "".join(bare[: token.start - start]), "".join(bare[token.end - start :])
    return Sentence(
        line[start:end],
        frozenset(other.kind for other in inside if other is not token),
        own_words(before),
        own_words(after),
        bool(own_words(after.partition(" ")[0])),
    )


def meant(line: str, row: list[Token]) -> list[Token]:
    """Return the tokens of a line that speak of the call in hand."""
    row = _without_side_rules(line, row)
    return [token for token in row if _is_meant(line, row, token)]


def _is_meant(line: str, row: list[Token], token: Token) -> bool:
    if token.kind == "no_repeats" or token.kind.startswith(TIE):
        return True
    before = line[max(0, token.start - 12) : token.start]
    negated = _NEGATED.match(line, token.end)
    if negated and token.kind == "target" and re.match(" [^가-힣]", negated[0]):
        negated = None  # `特技 ↓1 なしでも可`
    if negated or _NEGATING.search(before):
        return False
    start, end = _bounds(line, token)
    if _HABITUAL.search(line, start, token.start):
        return False
    if token.kind == "target":
        in_brackets = line[start - 1 : start] == "("
        if in_brackets and _SLIDING.search(line, token.end, end):
            return False
        # A story may leave a blank to fill, in the past tense: `そこにいたのは↓1でした`.
        goes_on = line[token.end : token.end + 1].isalpha() and not _A_BLANK.match(line, token.end)
        # A post that is named by its number and lies ahead cannot have been answered yet.
        relative = isinstance(token.value, Target) and token.value.relative
        reports = relative and goes_on and _REPORTED.search(line, token.end, end)
        return not (reports or _OUTCOME.match(line, token.end))
    if token.kind in ("since", "until", "vague"):
        sentence = sentence_of(line, row, token)
        if token.kind == "since":  # `10時から始まる会議` starts a meeting, and no call
            calls = sentence.kinds & (CALLING | {"target", "until", "counting", "first_post"})
            return bool(calls) and not sentence.runs_on
        return bool(sentence.kinds & (CALLING | {"extending"})) or not sentence.runs_on
    return True


def _without_side_rules(line: str, row: list[Token]) -> list[Token]:
    """Drop the tokens of rules that hold only in a tie, for a repeat winner or for a void post."""
    kept: list[Token] = []
    rule, end = None, 0
    for token in row:
        if token.kind in ("if_tied", "if_repeat", "if_void"):
            rule, end = token, _bounds(line, token)[1]
            if token.kind == "if_tied":
                earliest = _FIRST_OF_TIED.search(line, token.end, end)
                kept.append(replace(token, kind=TIE + ("first" if earliest else "gm")))
            elif token.kind == "if_repeat" and not _ALLOWING.search(line, token.end, end):
                kept.append(replace(token, kind="no_repeats"))
        elif rule is None or token.start >= end:
            kept.append(token)
        elif _resumes(line, rule, token) and not first(kept, "target"):
            rule = None
            kept.append(token)
        elif rule.kind == "if_tied":
            kept.append(replace(token, kind=TIE + token.kind))
    return kept


def _resumes(line: str, rule: Token, token: Token) -> bool:
    """Return whether a side rule is over at the token, as at `↓2` in `連取りは安価下 ↓2`."""
    between = line[rule.end : token.start]
    apart = re.search(r"\w(?:[,、]| \Z)", between) is not None
    return apart and token.kind in ("target", "voting", "race", "until")
