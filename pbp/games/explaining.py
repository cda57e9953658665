"""Telling the GM which rule read which words of a call and of its answers."""

from collections.abc import Iterable, Mapping, Sequence

from pbp.anchors.model.form import Clue, Kind
from pbp.anchors.resolver import Settlement
from pbp.anchors.written_calls import Written
from pbp.post import Post
from pbp.render.wording import Wording

UNREAD = (Kind.EARLY, Kind.LATE, Kind.OWN, Kind.DELETED, Kind.WAITING)
"""With these verdicts, what a post says has not been looked at."""


def clues_text(wording: Wording, clues: Iterable[Clue]) -> str:
    said = (
        wording.say("tally.clue", **clue._asdict() | {"words": clue.words[:40]}) for clue in clues
    )
    return "　".join(said)


def explanation(
    wording: Wording, written: Written, settlements: Sequence[Settlement], posts: Mapping[int, Post]
) -> list[str]:
    lines = []
    for index, (question, settled) in enumerate(zip(written.questions, settlements, strict=True)):
        lines.append(f">>{written.post.number} {clues_text(wording, question.clues)}")
        for verdict in (each for each in settled.verdicts if each.kind not in UNREAD):
            clues = clues_text(wording, written.reader(index)(posts[verdict.post]).clues)
            verdict_text = wording.word(verdict.kind, "verdict")
            none = wording.say("tally.no_clue") if question.options else ""
            lines.append(f"　>>{verdict.post} {verdict_text}　{clues or none}".rstrip())
    return lines
