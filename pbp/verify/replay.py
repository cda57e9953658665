"""Playing a game with hidden hands again, from what its closing post reveals."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from pbp.anchors.language.words import bare
from pbp.dice import marks
from pbp.errors import BadInput, Failure
from pbp.games.registry import CampaignFile
from pbp.messages import Message
from pbp.post import Thread
from pbp.verify.chain import Chain
from pbp.verify.report import find_campaigns
from pbp_engine.play import Edit, Record, advance, first_checkpoint


class ReplayedLine(NamedTuple):
    text: str | Message
    posted: bool | None
    """This is None for a line that the thread was not to see."""


class _Revealed(BaseModel):
    answers: dict[str, str]
    edits: dict[str, list[tuple[tuple[str, ...], Any]]]
    edition: int = 1


def _record(chain: Chain) -> tuple[Record, int]:
    posts = chain.ledger.posts
    if chain.closing is None or (closing := marks.closing(posts[chain.closing].body)) is None:
        raise Failure("verify.terminal.no_seed")
    chain.gm.vouch_for(chain.closing)  # nobody else knew the seed
    by_gm = "\n".join(posts[at].body for at in sorted(chain.gm.posts))
    try:
        revealed = _Revealed.model_validate(marks.record_in(by_gm))
    except ValueError:
        raise Failure("verify.terminal.no_record") from None
    edits = {scene: [Edit(*edit) for edit in made] for scene, made in revealed.edits.items()}
    return Record(closing.seed, revealed.answers.get, edits), revealed.edition


def replay(file: CampaignFile, threads: Sequence[Thread]) -> list[ReplayedLine]:
    game = file.game
    if game.seats is None:
        raise BadInput("verify.terminal.no_seats", path=file.path)
    chains = [found.chain for found in find_campaigns(threads) if found.checked.counts]
    chain = next((each for each in chains if each.closing is not None), chains[0])
    (record, edition), first = _record(chain), game.start(file.data)
    game.seats.set_edition(first, edition)
    try:
        progress = advance(game.rules, first_checkpoint(game.rules, first), record)
    except (ValueError, LookupError, StopIteration):
        raise Failure("verify.terminal.illegal_edit") from None
    # A GM who pastes may forget the trip, and IDs change daily. A serial's first copy is sure.
    bodies = (chain.ledger.posts[at].body for at in sorted(chain.ledger.originals))
    shown, gist = bare("\n".join(bodies)), game.seats.gist(file.wording)
    lines, needed = [], Counter[str]()
    for told in progress.told:
        texts, gists = (each.tell(told.event).split("\n") for each in (file.wording, gist))
        for text, line in zip(texts, gists if len(gists) == len(texts) else texts, strict=True):
            if line := bare(line):
                needed[line] += told.public
                is_posted = shown.count(line) >= needed[line]
                lines.append(ReplayedLine(text, is_posted if told.public else None))
    for scene, edit in ((scene, each) for scene, made in record.edits.items() for each in made):
        path, value = "/".join(edit.path), str(edit.value or 0)
        edited = Message("verify.terminal.edited", place=scene, path=path, value=value)
        lines.append(ReplayedLine(edited, None))
    if progress.question:
        stuck = Message("verify.terminal.no_order", place=progress.question.place)
        lines.append(ReplayedLine(stuck, False))
    return lines
