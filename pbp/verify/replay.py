"""Playing a game with hidden hands again, from what its closing post reveals."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from pbp.anchors.language.words import bare
from pbp.dice import keys, marks
from pbp.errors import BadInput, Failure
from pbp.games.catalog import CampaignFile
from pbp.messages import Message
from pbp.post import Thread
from pbp.verify.chain import Chain
from pbp_engine.play import Edit, Record, advance, first_checkpoint


class ReplayedLine(NamedTuple):
    text: str | Message
    posted: bool | None
    """This is None for a line that the thread was not to see."""


class _Revealed(BaseModel):
    answers: dict[str, str]
    edits: dict[str, list[tuple[tuple[str, ...], Any]]]


def _record(chain: Chain, by_gm: str) -> Record:
    seeds = (closing.seed for post in chain.posts if (closing := marks.closing(post.body)))
    promised = chain.seed_digests()
    seed = next((seed for seed in seeds if keys.sha256(seed) in promised), None)
    if seed is None:
        raise Failure("verify.terminal.no_seed")
    try:
        revealed = _Revealed.model_validate(marks.record_in(by_gm))
    except ValueError:
        raise Failure("verify.terminal.no_record") from None
    edits = {scene: [Edit(*edit) for edit in made] for scene, made in revealed.edits.items()}
    return Record(seed, revealed.answers.get, edits)


def replay(file: CampaignFile, threads: Sequence[Thread]) -> list[ReplayedLine]:
    game, chain = file.game, Chain(threads)
    if game.seats is None:
        raise BadInput("verify.terminal.no_seats", path=file.path)
    chain.seed_digests()  # which is how it learns whose posts are the GM's
    # A GM who pastes may forget the trip, and IDs change daily. A serial's first copy is sure.
    firsts = {
        serial: at
        for at, post in reversed([*enumerate(chain.posts)])
        for serial in marks.serials(post.body)
    }
    by_gm = "\n".join(post.body for at, post in enumerate(chain.posts) if chain.by_gm(at))
    record = _record(chain, by_gm)
    try:
        progress = advance(game.rules, first_checkpoint(game.rules, game.start(file.data)), record)
    except (ValueError, LookupError, StopIteration):
        raise Failure("verify.terminal.illegal_edit") from None
    shown = bare(
        marks.without_marks("\n".join(chain.posts[at].body for at in sorted({*firsts.values()})))
    )
    lines, needed = [], Counter[str]()
    for told in progress.told:
        for text in filter(str.strip, file.wording.tell(told.event).split("\n")):
            needed[line := bare(text)] += told.public
            lines.append(
                ReplayedLine(text, shown.count(line) >= needed[line] if told.public else None)
            )
    if progress.question:
        stuck = Message("verify.terminal.no_order", place=progress.question.place)
        lines.append(ReplayedLine(stuck, False))
    return lines
