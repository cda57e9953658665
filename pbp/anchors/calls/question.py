"""One question of a hand-written call, as it was understood. A campaign stores it so."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from pbp.anchors.calls.options import ALPHABETS, Marks, picks_of
from pbp.anchors.model.die import Source
from pbp.anchors.model.form import Clue, Form, Reading
from pbp.anchors.model.table import Modifier, OutcomeTable, modified
from pbp.anchors.model.terms import Terms


@dataclass(frozen=True)
class WrittenQuestion:
    terms: Terms
    wanted: Form = field(default_factory=Form)
    """What an answer may be, apart from the options."""
    label: str = ""
    options: dict[int, str] = field(default_factory=dict)
    marks: Marks = "numbers"
    with_number: bool = False
    """A number is asked for along with the option."""
    table: OutcomeTable | None = None
    modifiers: tuple[Modifier, ...] = ()
    free: bool = False
    """The question plainly asks for the player's own words, whatever lists are near."""
    keep: str | None = None
    """The answer is kept in this value of a sheet."""
    words: str = field(default="", compare=False)
    """The question as the GM put it, without its terms."""
    clues: tuple[Clue, ...] = field(default=(), compare=False)

    @cached_property
    def form(self) -> Form:
        die = self.terms.die or (self.terms.tie_break and self.terms.tie_break.die)
        form = replace(self.wanted, rolled=bool(die and die.source is Source.BOARD))
        if not self.options:
            return form
        picks, write_ins = picks_of(self.options, ALPHABETS.get(self.marks, ""), self.with_number)
        return replace(
            form, options=picks, first=int(picks[0].key), write_ins=write_ins or form.write_ins
        )

    def value(self, reading: Reading) -> int | None:
        """The answer's die, or else its number, with the modifiers."""
        bare = self.terms.bare_value(reading)
        return None if bare is None else modified(bare, self.modifiers)

    def row(self, bare: int | None) -> str | None:
        """The row of the table that a die, a number or a total brings."""
        if bare is None or self.table is None:
            return None
        die = self.terms.die
        top = 0 if die and die.from_zero else die.top if die else 100
        return self.table.row_for(bare, modified(bare, self.modifiers), top)
