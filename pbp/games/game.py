"""What the host needs of a ruleset, beside its rules."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar, get_args

from pbp.anchors.model.form import Request
from pbp.catalogue import section
from pbp.dice.marks import DiceSource
from pbp.errors import BadInput
from pbp.games.chances import row_odds
from pbp.games.forms import FormGuide
from pbp.games.seating import Seats
from pbp.render.wording import Wording
from pbp_engine.asks import Answer, Ask, Choice, Question, Requests
from pbp_engine.books.events import differences
from pbp_engine.books.orders import Order as KeepersOrder
from pbp_engine.books.scope import Address, public, views
from pbp_engine.books.sheets import Books
from pbp_engine.books.system import System
from pbp_engine.books.throwing import CheckRoll
from pbp_engine.message import Illegal, Message
from pbp_engine.play import Edit, Progress, Record, Ruleset

if TYPE_CHECKING:
    from pbp.games.registry import CampaignFile
    from pbp.games.simulating import Simulation

S = TypeVar("S")
S_contra = TypeVar("S_contra", contravariant=True)

Played = Callable[["Game[Any]"], Any]
"""This gives the state of the campaign under way, or None if there is none of that game."""


class Field(NamedTuple):
    """A field is one value of a party that the GM can edit."""

    key: str
    """The key is the one that ``pbp gm NAME edit`` takes."""
    value: int | str
    label: Message
    heading: Message | None = None
    """A heading goes above this field, and covers those that follow it."""


class Party(NamedTuple):
    """A party is a camp or a seat, as the GM sees it."""

    name: str
    score: int
    """The score is the number that a chart of the campaign follows, such as mana or VP."""
    known: bool
    """True if the thread knows the score."""
    out: bool
    sheet: str
    fields: Sequence[Field]
    secret: bool = False
    """True if the sheet holds something that the thread does not know."""


class Directing(Protocol[S_contra]):
    """A game adds this where the GM can write calls by hand, and give the keeper orders."""

    @property
    def ending(self) -> Answer | None:
        """Given in place of an order, this ends the campaign. Without it, only the rules do."""

    def system(self, state: S_contra) -> System: ...

    def place(self, state: S_contra, ahead: int) -> str:
        """Orders take turns. This is the place of the one so many after the present one."""

    def vet(self, order: KeepersOrder) -> None:
        """Raise `Illegal` for an order that the game has no use for."""


class Plan(NamedTuple):
    """A plan is a choice that play will make for the GM, unless the GM makes it first."""

    ask: Choice
    answers: Mapping[str, Answer]
    """These are the answer, and that of any ask which follows from it."""
    fixed: bool
    """True if the GM has made it."""
    depending: Mapping[str, str] = MappingProxyType({})
    """Where it depends on the thread's answer, this gives it for each."""


class StandIns(Protocol):
    """The demo's players know only what any reader of the thread knows."""

    def is_call(self, body: str) -> bool: ...

    def posts_for(self, body: str) -> list[tuple[str, str]]:
        """Give the name and the body of each post that they make in answer to a call."""


class Demo(NamedTuple):
    stand_ins: Callable[[Wording, int | None], StandIns]
    """This makes the players from the campaign's wording and a seed."""
    starter_changes: Mapping[str, object] = MappingProxyType({})
    """These keys of the starter file get other values in the demo."""
    starter: str | None = None
    story: str | None = None
    """Where the GM writes the calls, a stand-in GM posts the pages of this file of the game's."""


class BattleQuery(NamedTuple):
    """The fields are the options of ``pbp odds``."""

    ours: Sequence[str]
    theirs: Sequence[str]
    stats: Sequence[str] | None
    seals: int
    used: Sequence[str]
    home: str | None


class Report(NamedTuple):
    """A command prints the records with ``--json``, and otherwise the text and the table."""

    records: Sequence[Mapping[str, object]]
    headings: Sequence[Message | str] = ()
    rows: Sequence[Sequence[object]] = ()
    preface: str = ""
    remark: Message | None = None


class Game(Generic[S]):
    """A ruleset's subclass gives `name`, `rules` and `start`, and overrides what else it has.

    Its messages.toml has `title` and `first_step`. A game with parties adds `chart`, and each of
    `scenes` and `steps` needs its `scene.KEY` or `step.KEY`. `period` may name a day or a round.
    """

    name: str
    """The name is that of the ruleset's folder."""
    rules: Ruleset[S]
    topics: Mapping[str, str] = MappingProxyType({})
    """Each topic that it asks of the thread has its sort: "choice", "text" or "roll"."""
    dice: tuple[DiceSource, ...] = get_args(DiceSource)
    """These sources can make its rolls."""
    seats: Seats[S] | None = None
    """A game has no seats where the thread plays as one."""
    seat_counts: range | None = None
    directing: Directing[S] | None = None
    by_hand: bool = False
    """True if the GM writes every call, and the rules ask for nothing by themselves."""
    starters: tuple[str, ...] = ()
    """Beside its usual starter it has these, each a ``NAME.toml.jinja`` and a `starter.NAME`."""
    demo: Demo | None = None
    usual_settings: Mapping[str, str] = MappingProxyType({})
    """``pbp new`` adds these to the campaign's entry in the configuration."""
    battle_events: tuple[str, ...] = ()
    """The archive's contents list the events of these classes as battles."""
    scenes: tuple[str, ...] = ()
    """``insert`` can put in these scenes."""
    steps: tuple[str, ...] = ()
    """``skip`` can name these steps."""
    free_edits: bool = False
    """True if an edit of a party takes keys beyond its fields."""
    nothing_to_edit: Message = Message("game.nothing_to_edit")
    """This refuses whichever of `edits`, `insertion` and `skipping` the game leaves out."""

    @property
    def title(self) -> Message:
        return self._message("title")

    def first_step(self, config: Path | str) -> Message:
        """Say what the GM has to do first in a new campaign."""
        return self._message("first_step", config=config)

    @property
    def chart_title(self) -> Message:
        return self._message("chart")

    def period(self, number: int) -> Message:
        """Name a day or a round."""
        if "period" not in section(self.name, "en"):
            return Message("game.period", number=number)
        return self._message("period", number=number)

    def starter_label(self, name: str) -> Message:
        return self._message(f"starter.{name}")

    def scene_label(self, key: str) -> Message:
        return self._message(f"scene.{key}")

    def step_label(self, key: str) -> Message:
        return self._message(f"step.{key}")

    def topic_label(self, topic: str) -> Message:
        """Name what an ask decides. A topic that the game's messages lack is shown as it is."""
        if f"topic.{topic}" not in section(self.name, "en"):
            return Message("system.verbatim", text=topic)
        return self._message(f"topic.{topic}")

    def whose(self, ask: Ask[Any], wording: Wording) -> str | None:
        """Name the party whose choice the ask is, if it is one party's."""
        return None

    def _message(self, key: str, **facts: object) -> Message:
        return Message(f"{self.name}.{key}", **facts)

    def form_guide(self, file: Mapping[str, Any], language: str) -> FormGuide:
        """Give what the console's forms need to know of this data of a campaign file."""
        return FormGuide(file, language)

    def named_files(self, data: Mapping[str, Any]) -> dict[str, str]:
        """List the files that a campaign file names, by their names in a backup.

        The data may be invalid. `templates`, which every game has, is not among them.
        """
        return {}

    def gather(self, data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        """Add to a campaign file's data that of the files it names, or raise `BadInput`."""
        return dict(data)

    def start(self, data: Mapping[str, Any]) -> S:
        """Make the first state from a campaign file's data, or raise `ValueError`."""
        raise NotImplementedError

    def vet(self, data: Mapping[str, Any], played: Played) -> None:
        """Raise `ValueError` for what is wrong with a campaign file's data."""
        self.start(data)

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        """Give the edits that a changed campaign file stands for."""
        raise Illegal("game.no_reload")

    def edits(self, state: S, subject: str, settings: Sequence[tuple[str, Any]]) -> list[Edit]:
        """Give the edits of ``pbp gm NAME edit SUBJECT KEY=VALUE…``."""
        raise Illegal(self.nothing_to_edit)

    def books(self, state: S, wording: Wording) -> Books:
        """Give the sheets that ``pbp gm NAME values`` lists, and that ``set`` changes."""
        return Books()

    def pasted(self, state: S, block: str, name: str | None) -> list[Edit]:
        """Give the edits of a pasted block, if it is a sheet of the game's own kind."""
        return []

    def cast(self, state: S) -> list[tuple[str, str]]:
        """List with their roles all who can be put into a battle or a contract."""
        return []

    def contract(self, state: S, servant: str, master: str | None) -> Edit:
        """Give the edit that makes a contract, or with no master breaks one."""
        raise Illegal(self.nothing_to_edit)

    def changes_told(self, before: S, after: S, wording: Wording) -> list[str]:
        """Tell the thread each thing that it can see an edit to have changed."""
        old, new = (public(views(self.books(state, wording))) for state in (before, after))
        return [*map(wording.tell, differences(old, new, {}))]

    def plans(self, progress: Progress[S], record: Record) -> list[Plan]:
        return []

    def setting(self, state: S, wording: Wording, address: Address, value: int) -> Edit:
        """Give the edit that sets a value, in a game that takes no orders."""
        raise Illegal(self.nothing_to_edit)

    def insertion(
        self, state: S, scene: str, subjects: Sequence[str], *, waits: bool, at_home: bool = False
    ) -> Edit:
        """Give the edit that puts in a scene: at once, or if it `waits`, after the current one."""
        raise Illegal(self.nothing_to_edit)

    def skipping(self, state: S, step: str | None) -> Edit:
        """Give the edit that leaves out a step, by default the current one."""
        raise Illegal(self.nothing_to_edit)

    def names(self, state: S, wording: Wording, ask: Ask[Any], key: str) -> tuple[str, ...]:
        """List what players may call an option or an offer. A call prints the first."""
        return (wording.named(key, "option"),)

    def requests(self, state: S, wording: Wording, ask: Requests | None) -> tuple[Request, ...]:
        """List all that players might ask for, also what is not on offer, lest it be dropped."""
        return ()

    def public_view(self, state: S, wording: Wording) -> str:
        """Say where things stand, as the thread knows it."""
        return ""

    def gm_view(self, state: S, wording: Wording) -> str:
        """Say where things stand, secrets and all."""
        return self.public_view(state, wording)

    def parties(self, state: S, wording: Wording) -> list[Party]:
        return []

    def scores(self, state: S, wording: Wording, *, secrets: bool) -> dict[str, int]:
        """Give the number that a chart follows for each party that is still in."""
        parties = self.parties(state, wording)
        return {p.name: p.score for p in parties if (secrets or p.known) and not p.out}

    def odds(self, wording: Wording, question: Question) -> list[tuple[str, float]]:
        """Give the chance in percent that each answer has, by all that the GM knows."""
        roll = question.roll
        return row_odds(wording, roll.chances) if isinstance(roll, CheckRoll) else []

    def simulate(self, file: "CampaignFile", simulation: "Simulation") -> Report:
        """Play the campaign many times with nobody at the table, for ``pbp simulate``."""
        raise BadInput("game.terminal.no_simulation", path=file.path, rules=self.name)

    @property
    def can_simulate(self) -> bool:
        return type(self).simulate is not Game.simulate

    def battle_odds(self, file: "CampaignFile", query: BattleQuery) -> Report:
        """Work out one battle without playing it, for ``pbp odds``."""
        raise BadInput("game.terminal.no_odds", path=file.path, rules=self.name)
