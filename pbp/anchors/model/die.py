"""Dice that a post carries by itself: the digits of its stamp, or what the board rolled in it."""

from dataclasses import dataclass
from enum import StrEnum

from pbp.dice.board import Rolled, rolled_in
from pbp.dice.marks import FROM_THE_POST, DiceSource
from pbp.post import Post


class Source(StrEnum):
    COMMA = "comma"
    COMMA_DIGIT = "comma-digit"
    COMMA_TENS = "comma-tens"
    COMMA_LAST_TWO = "comma-last-two"
    """This differs from `COMMA` only on a board that shows three digits."""
    COMMA_REVERSED = "comma-reversed"
    SECONDS = "seconds"
    BOARD = "board"


@dataclass(frozen=True)
class PostDie:
    source: Source
    count: int = 1
    sides: int | None = None
    """A board's die must have this many sides. None accepts any die."""
    from_zero: bool = False
    """A stamp's 00 is 0, where the custom is 100."""

    def in_stamp(self, stamp: str | None) -> int | None:
        """Read the die from a stamp, or return None if the stamp lacks its digits.

        Zero is the top of the range, as on a ten-sided die.
        """
        time, _, fraction = (stamp or "").partition(".")
        if self.source is Source.SECONDS:
            digits = time[-1] if time.count(":") == 2 else ""
        elif len(fraction) < 2:
            digits = ""
        else:
            digits = {
                Source.COMMA_DIGIT: fraction[1],
                Source.COMMA_TENS: fraction[0],
                Source.COMMA_LAST_TWO: fraction[-2:],
                Source.COMMA_REVERSED: fraction[1::-1],
            }.get(self.source, fraction[:2])
        return (int(digits) or (0 if self.from_zero else self.top)) if digits else None

    @property
    def top(self) -> int:
        if self.source is Source.BOARD:
            return self.count * (self.sides or 100)
        return 10 if self.source in (Source.COMMA_DIGIT, Source.COMMA_TENS, Source.SECONDS) else 100

    def fits(self, rolled: Rolled) -> bool:
        asked = (self.count, 1, self.sides) == (rolled.count, rolled.least, rolled.most)
        return rolled.possible and (asked or self.sides is None)


def die_of(source: DiceSource) -> PostDie | None:
    """Return the die of a campaign's rolls, or None where a player's number joins a hidden one."""
    return PostDie(Source(source), sides=100) if source in FROM_THE_POST else None


def board_dice(post: Post) -> list[Rolled]:
    """Return the dice that the board is known to have rolled in the post."""
    return [rolled for text in post.markup for rolled in rolled_in(text)]


def thrown(die: PostDie, post: Post, *, trust_text: bool = False, first: bool = False) -> int | str:
    """Return the die's value, or else the reason why it has none.

    With `first`, extra dice do no harm.
    """
    if die.source is not Source.BOARD:
        value = die.in_stamp(post.stamp)
        return "no_die" if value is None else value
    dice = board_dice(post)
    if not dice and (dice := rolled_in(post.body)) and (post.marks_its_dice or not trust_text):
        return "typed_die"
    fitting = [rolled for rolled in dice if die.fits(rolled)]
    if not fitting:
        return "wrong_die" if dice else "no_die"
    return fitting[0].value if len(fitting) == 1 or first else "several_dice"
