"""What checking finds: of a roll, of a campaign, and of the threads as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pbp import records
from pbp.dice.marks import VERSION, DiceSource
from pbp.messages import Audience, Message
from pbp.post import Post
from pbp_engine.chance import Handful

_FACES_SHOWN = 30
_VERDICTS = {
    "ok": Message("verify.verdict.ok"),
    "failed": Message("verify.verdict.failed"),
    "unchecked": Message("verify.verdict.unchecked"),
    "open": Message("verify.verdict.open"),
    "withdrawn": Message("verify.verdict.withdrawn"),
}


@dataclass
class CheckedRoll:
    call: int | None = None
    answer: int | None = None
    reveal: int | None = None
    key: str | None = None
    hidden: int | None = None
    posted: int | None = None
    value: int | None = None
    ok: bool | None = None
    problem: Message | None = None
    status: Literal["rolled", "open", "withdrawn"] = "rolled"
    source: DiceSource | None = None
    notes: list[Message] = field(default_factory=list)
    comma: int | None = None
    purpose: str | None = None
    """The call's own words for what the roll decides."""
    handfuls: tuple[Handful, ...] = ()
    faces: Sequence[Sequence[int]] = ()
    """The faces of each handful, where the dice are not read from the roll's two digits."""
    answered: bool = False
    """Whether somebody other than the GM is seen to have answered the call."""
    mark: str = ""
    asked_in: int = 0
    ended_in: int = 0
    """These two are the indexes of the call's thread and the reveal's."""

    def fail(self, problem: Message) -> "CheckedRoll":
        self.ok, self.problem = False, problem
        return self

    def uncheckable(self, problem: Message) -> "CheckedRoll":
        self.problem = problem
        return self

    @property
    def place(self) -> str:
        """Its call's thread, from 1, and its call's number."""
        return f"{self.asked_in + 1}:{self.call or '?'}"

    @property
    def remarks(self) -> list[Message]:
        return [*filter(None, [self.problem]), *self.notes]

    @property
    def verdict(self) -> str:
        by_result = {True: "ok", False: "failed", None: "unchecked"}
        return by_result[self.ok] if self.status == "rolled" else self.status

    @property
    def verdict_in_words(self) -> Message:
        waits = self.verdict == "open" and self.answered
        return Message("verify.verdict.unproven") if waits else _VERDICTS[self.verdict]

    @property
    def sum(self) -> str:
        if self.value is None:
            return ""
        if self.faces:
            return "  ".join(
                f"{handful} [{', '.join(map(str, faces[:_FACES_SHOWN]))}"
                f"{', …' * (len(faces) > _FACES_SHOWN)}] → {sum(faces)}"
                for handful, faces in zip(self.handfuls, self.faces, strict=True)
            )
        if self.hidden is None:
            return f"{self.source or ''} {self.posted}".strip()
        comma = "" if self.comma is None else f"+{self.comma:02}"
        return f"{self.hidden}+{self.posted}{comma} → {self.value:02}"

    def record(self, audience: Audience) -> records.Roll:
        return records.Roll(
            self.call,
            self.answer,
            self.reveal,
            self.key,
            self.hidden,
            self.posted,
            self.value,
            self.ok,
            audience.say(self.problem) if self.problem else None,
            self.status,
            self.source,
            tuple(map(audience.say, self.notes)),
            self.comma,
            self.purpose,
            tuple(map(tuple, self.faces)),
            thread=self.asked_in + 1,
            working=self.sum,
            verdict=audience.say(self.verdict_in_words),
        )


@dataclass
class CheckedCampaign:
    first: Post
    """Its opening post, or else the first of its posts that is left."""
    part: int
    trips: list[str]
    ids: list[str]
    version: int | None
    """The version of its first opening, if it has one."""
    rolls: list[CheckedRoll]
    seed_ok: bool | None
    """This says whether the closing post's seed is the one promised, once it is posted."""
    counts: bool = True
    """False for what only imitates a campaign, or fails beside another person's larger one."""

    @property
    def fails(self) -> bool:
        return self.seed_ok is False or any(roll.ok is False for roll in self.rolls)

    @property
    def gm(self) -> str:
        names = [*(f"◆{trip}" for trip in self.trips[:1]), *(f"ID:{each}" for each in self.ids[:1])]
        return " ".join(filter(None, [self.first.name[:30], *names]))

    def listed(self, *, everything: bool = False) -> list[CheckedRoll]:
        """A key that made no roll is of interest only if there is something to say of it."""
        rolls = (roll for roll in self.rolls if everything or self.counts or roll.answered)
        return [roll for roll in rolls if everything or roll.status == "rolled" or roll.notes]

    def roll_records(self, audience: Audience, *, everything: bool) -> tuple[records.Roll, ...]:
        rolls = (roll.record(audience) for roll in self.listed(everything=everything))
        return tuple(r if self.counts else replace(r, status="aside", ok=None) for r in rolls)


@dataclass(frozen=True)
class Report:
    campaigns: list[CheckedCampaign]
    threads: int = 1

    @property
    def counted(self) -> list[CheckedCampaign]:
        return [campaign for campaign in self.campaigns if campaign.counts]

    @property
    def rolls(self) -> list[CheckedRoll]:
        return [roll for campaign in self.counted for roll in campaign.rolls]

    @property
    def fails(self) -> bool:
        return any(campaign.fails for campaign in self.counted)

    def record(self, audience: Audience, *, everything: bool) -> records.Verification:
        campaigns = (
            records.Campaign(
                each.first.number,
                each.gm,
                each.counts,
                each.roll_records(audience, everything=everything),
                audience.say(self.heading(each)),
                tuple(map(audience.say, self.totals(each))),
            )
            for each in self.campaigns
        )
        return records.Verification(not self.fails, audience.say(self.conclusion), tuple(campaigns))

    def heading(self, campaign: CheckedCampaign) -> Message:
        return Message(
            "verify.campaign",
            post=campaign.first.number,
            thread=campaign.part + 1 if self.threads > 1 else None,
            gm=campaign.gm,
            opened=campaign.version is not None,
            old=(campaign.version or VERSION) < VERSION,
            counts=campaign.counts,
        )

    def totals(self, campaign: CheckedCampaign) -> list[Message]:
        verdicts = [roll.verdict for roll in campaign.rolls]
        passed, failed, unchecked, withdrawn = map(
            verdicts.count, ("ok", "failed", "unchecked", "withdrawn")
        )
        totals = Message(
            "verify.totals", passed=passed, failed=failed, unchecked=unchecked, withdrawn=withdrawn
        )
        seed = {True: [Message("verify.seed_kept")], False: [Message("verify.seed_changed")]}
        return [totals] * bool(campaign.listed()) + (
            [] if campaign.seed_ok is None else seed[campaign.seed_ok]
        )

    @property
    def conclusion(self) -> Message:
        """One plain sentence that leaves out nothing that a reader should look into."""
        verdicts = [roll.verdict for roll in self.rolls]
        unproven = [roll.verdict for roll in self.rolls if roll.answered]
        rolls = sum(roll.status == "rolled" for roll in self.rolls)
        if self.fails:
            return Message(
                "verify.conclusion.failed",
                rolls=rolls,
                failed=verdicts.count("failed"),
                seed=any(campaign.seed_ok is False for campaign in self.counted),
                gms=[*{campaign.gm: None for campaign in self.counted if campaign.fails}]
                * (len(self.campaigns) > 1),
            )
        return Message(
            "verify.conclusion.passed",
            rolls=rolls,
            unchecked=verdicts.count("unchecked"),
            dropped=unproven.count("withdrawn"),
            waiting=unproven.count("open"),
            others=sum(c.fails and bool(c.listed()) for c in self.campaigns),
        )
