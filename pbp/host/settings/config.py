"""The model of scheduler.toml, and reading it."""

import re
import unicodedata
from contextlib import suppress
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.terms import Method, Terms, Tie
from pbp.boards.address import Address, DialectName
from pbp.boards.dialects import DIALECTS
from pbp.boards.text import ENCODING
from pbp.dice.marks import WITH_TRIP, DiceSource
from pbp.errors import BadInput
from pbp.files import beside, explain, parse_toml, read_text, write_atomically
from pbp.host.settings.hours import Hours
from pbp.messages import Message
from pbp.post import Limits
from pbp_engine.schema import Strict, Whole, suggest

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_UNITS |= {"秒": 1, "分": 60, "時間": 3600, "日": 86400}
_UNITS |= {"초": 1, "분": 60, "시간": 3600, "일": 86400}
_AMOUNT = rf"([0-9]{{1,6}}(?:\.[0-9]+)?) *({'|'.join(_UNITS)}) *"
_DEVICE = r"con|prn|aux|nul|com[0-9]|lpt[0-9]"


def parse_duration(value: object) -> timedelta:
    text = unicodedata.normalize("NFKC", str(value)).strip().lower()
    if not re.fullmatch(f"(?:{_AMOUNT})+", text):
        raise BadInput("settings.duration", typed=value)
    return timedelta(seconds=sum(float(n) * _UNITS[unit] for n, unit in re.findall(_AMOUNT, text)))


def parse_repeat(value: object) -> timedelta | None:
    """How long the last winner must wait."""
    if value in ("allow", "skip"):
        return timedelta() if value == "allow" else None
    try:
        return parse_duration(value)
    except ValueError:
        raise BadInput("settings.repeat_winner", typed=value) from None


def _terms(value: object) -> Terms:
    """Terms are written as a call is. The bot keeps those that it can post again and again."""
    said = read_call(f"{value}\n1. a\n2. b", 0)
    terms = said.questions[0].terms if len(said.questions) == 1 else None
    unspoken = terms and (terms.since or terms.tie or (terms.die and terms.die.from_zero))
    if terms and not (terms.until or terms.runoff or unspoken):
        targets, method = terms.targets, terms.method
        ends = targets or terms.lasts or method is Method.FIRST_TO
        contest = not (method.takes or method.votes) and terms.die
        if (
            terms.in_a_row
            and ends
            and (contest or ((terms.one_post or method.votes) and not terms.die))
        ):
            return terms
    raise BadInput("settings.terms", typed=value)


def check_name(name: str) -> str:
    """A campaign's name is also the name of its files."""
    if not re.fullmatch(r"\w[\w-]{0,39}", name) or re.fullmatch(_DEVICE, name, re.IGNORECASE):
        raise BadInput("settings.name", typed=name)
    return name


def parse_zone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        nearest = get_close_matches(str(name).title(), sorted(available_timezones()), 1)
        raise BadInput("settings.timezone", typed=name, nearest=next(iter(nearest), None)) from None


def _beside_config(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise BadInput("settings.path")
    folder: Path = (info.context or {})["folder"]
    return beside(folder, value)


def _address(url: object, info: ValidationInfo) -> Address:
    return Address.parse(str(url), (info.data or {}).get("dialect"))


def _usual_dice(settings: dict[str, Any]) -> DiceSource:
    return "trip" if DIALECTS[settings["thread"].dialect].known_trips else "digest"


def usual_mail(thread: Address) -> str:
    """SS速報 rewrites words such as 魔力 unless the mail field says `saga`."""
    return "saga" if f".{thread.host}".endswith(".vip2ch.com") else ""


Duration = Annotated[timedelta, PlainValidator(parse_duration)]
Relative = Annotated[Path, PlainValidator(_beside_config)]


class Entry(Strict):
    """One campaign, and how it is run."""

    name: str
    file: Relative
    dialect: DialectName | None = None
    thread: Annotated[Address, PlainValidator(_address)]
    limits: dict[str, Annotated[Whole, Field(ge=0, le=10**7)]] = Field(default_factory=dict)
    reading: Literal["poll", "feed"] = "poll"
    posting: Literal["paste", "approve", "auto"] = "paste"
    rulings: Literal["ask", "auto"] = "ask"
    accept_terms: bool = False
    handle: str = Field(default="GM", max_length=40)
    author: str | None = Field(default=None, max_length=80, repr=False)
    mail: str = Field(default_factory=lambda data: usual_mail(data["thread"]), max_length=60)
    gm_trip: str | None = None
    calls_apart: bool = False
    rehearsal: bool = False
    practice: bool = False
    stand_ins: bool = False
    dice: DiceSource = Field(default_factory=_usual_dice)
    settle: dict[str, Annotated[Terms, PlainValidator(_terms)]] = Field(default_factory=dict)
    tie: Tie = "first"
    repeat_winner: Annotated[timedelta | None, PlainValidator(parse_repeat)] = timedelta()
    poll: Duration = timedelta(seconds=30)
    recheck: Duration = timedelta(minutes=15)
    post_interval: Duration | None = None
    resend_after: Duration | None = None
    deadline: Duration = timedelta(minutes=10)
    on_deadline: Literal["wait", "default", "gm"] = "wait"
    hours: Annotated[Hours, PlainValidator(Hours.parse)] = Hours()
    timezone: Annotated[ZoneInfo, PlainValidator(parse_zone)] = ZoneInfo("Asia/Tokyo")
    player_page: str | None = Field(default=None, max_length=200)
    archive: Relative | None = None
    archive_every: Duration = timedelta(minutes=10)

    _name = field_validator("name")(check_name)

    @field_validator("handle")
    @classmethod
    def _keeps_its_trip(cls, handle: str, info: ValidationInfo) -> str:
        # 0ch+ takes the # of a character reference for the start of the trip key.
        thread = info.data.get("thread")
        unicode = thread and DIALECTS[thread.dialect].usual_limits.measure == "characters"
        lost = not unicode and handle.encode(ENCODING, "ignore").decode(ENCODING) != handle
        if lost or re.search("[#＃\n]", handle):
            raise BadInput("settings.handle")
        return handle

    @field_validator("author", "mail")
    @classmethod
    def _is_one_line(cls, text: str) -> str:
        return " ".join(text.splitlines())

    @field_validator("player_page")
    @classmethod
    def _is_on_the_web(cls, url: str) -> str:
        # A board that refuses links takes one that lacks its first letter.
        if not re.fullmatch(r"h?ttps?://\S+", url := url.strip()):
            raise BadInput("settings.player_page", typed=url)
        return url

    @field_validator("limits")
    @classmethod
    def _are_limits(cls, limits: dict[str, int]) -> dict[str, int]:
        known = [name for name, usual in vars(Limits()).items() if type(usual) is int]
        for name, value in limits.items():
            if name not in known:
                raise BadInput("settings.no_such_limit", typed=name, mend=suggest(name, known))
            if not value and name not in ("interval", "thread_size", "in_a_row"):
                raise BadInput("settings.zero_limit", limit=name)
        return limits

    @field_validator("gm_trip")
    @classmethod
    def _is_a_trip(cls, trip: str) -> str:
        trip = trip.rpartition("◆")[2].strip()
        if not re.fullmatch(r"[./0-9A-Za-z]{8,12}", trip):
            raise BadInput("settings.trip")
        return trip

    @model_validator(mode="after")
    def _is_polite(self) -> Self:
        for key in ("poll", "deadline", "resend_after", "archive_every"):
            if getattr(self, key) == timedelta():
                raise BadInput("settings.zero_time", setting=key)
        leasts = {"poll": 10, "resend_after": 10, "post_interval": 1, "recheck": 60}
        for key, least in leasts.items():
            time = getattr(self, key)
            if not self.thread.on_loopback and time is not None and time.total_seconds() < least:
                raise BadInput("settings.too_short", setting=key, least=least)
        return self

    @model_validator(mode="after")
    def _suits_its_board(self) -> Self:
        name = self.thread.dialect
        if self.posting != "paste" and not DIALECTS[name].takes_bots:
            raise BadInput("settings.no_bots", dialect=name)
        if self.posting != "paste" and self.reading == "feed":
            raise BadInput("settings.fed_and_posted")
        if self.dice in WITH_TRIP and not DIALECTS[name].known_trips:
            raise BadInput("settings.unknown_trips", dialect=name)
        return self

    @model_validator(mode="after")
    def _practises_at_home(self) -> Self:
        if (self.practice and not self.thread.on_loopback) or (
            self.stand_ins and not self.practice
        ):
            raise BadInput("settings.practice_elsewhere")
        return self

    @property
    def author_key(self) -> str | None:
        """The trip key in the name that the GM's story is posted under, if that has one."""
        return next(iter(re.split("[#＃]", self.author or "", maxsplit=1)[1:]), None)

    @property
    def posts_by_itself(self) -> bool:
        return self.posting != "paste" and self.accept_terms

    @property
    def how_to_start(self) -> Message:
        if self.reading == "feed":
            return Message("settings.start_by_feeding", campaign=self.name)
        return Message("settings.start_by_running")

    @property
    def resend_wait(self) -> timedelta:
        return self.resend_after or timedelta(seconds=2 if self.thread.on_loopback else 60)


class ConsoleSettings(Strict):
    port: Whole = Field(default=8788, ge=0, le=65535)


class Config(Strict):
    state: Relative = Field(default="state", validate_default=True)
    console: ConsoleSettings = ConsoleSettings()
    prepared: tuple[Annotated[str, AfterValidator(check_name)], ...] = ()
    """Each of these campaigns has a file beside this one, and no thread yet."""
    campaigns: tuple[Entry, ...] = Field(default=(), alias="campaign")
    _path: Path = PrivateAttr()
    _text: str = PrivateAttr()
    _problem: Message | None = PrivateAttr(default=None)

    @property
    def path(self) -> Path:
        return self._path

    @property
    def text(self) -> str:
        return self._text

    @property
    def problem(self) -> Message | None:
        """What is wrong with the file, where these are the last good settings instead."""
        return self._problem

    @model_validator(mode="after")
    def _each_has_its_own(self) -> Self:
        names: set[str] = set()
        for name in (*self.prepared, *(entry.name for entry in self.campaigns)):
            if name.casefold() in names:
                raise BadInput("settings.same_name", campaign=name)
            names.add(name.casefold())
        threads: set[Address] = set()
        for entry in self.campaigns:
            if entry.thread in threads:
                raise BadInput("settings.same_thread", campaign=entry.name)
            threads.add(entry.thread)
        return self

    @property
    def backups(self) -> Path:
        return self.path.parent / "backups"

    def database(self, entry: Entry) -> Path:
        return self.database_of(entry.name)

    def database_of(self, name: str) -> Path:
        return self.state / f"{name}.db"

    def unfinished_file_of(self, name: str) -> Path:
        """The console keeps an edit of the campaign's file here for as long as it has a fault."""
        return self.state / f"{name}.unfinished.toml"

    def file_of(self, name: str) -> Path:
        """Give the file of a campaign, whether that is prepared or has started."""
        return (
            self.path.with_name(f"{name}.toml") if name in self.prepared else self.entry(name).file
        )

    @property
    def names(self) -> list[str]:
        return [*(entry.name for entry in self.campaigns), *self.prepared]

    def entry(self, name: str) -> Entry:
        entries = {entry.name: entry for entry in self.campaigns}
        if name not in entries:
            raise BadInput("settings.no_campaign", typed=name, mend=suggest(name, entries))
        return entries[name]


def parse_config(path: Path, text: str, *, from_form: bool = False) -> Config:
    """An error in what came from a form names the form's field, and not the file."""
    data = parse_toml(path, text)
    try:
        config = Config.model_validate(data, context={"folder": path.parent})
    except ValueError as error:
        if from_form:
            raise BadInput(explain(error, data, skip=2)) from None
        raise BadInput("file.problem", path=path, problem=explain(error, data)) from None
    config._path, config._text = path, text
    return config


def read_config(path: Path) -> Config:
    if not path.exists():
        raise BadInput("settings.missing", path=path)
    return parse_config(path, read_text(path))


def empty_config(path: Path) -> Config:
    """A configuration that has no file yet. The first campaign will write it."""
    return parse_config(path, 'state = "state"\n')


def _last_good(path: Path) -> Path:
    return path.with_name(f"{path.name}.last-good")


def remember(config: Config) -> None:
    """Keep the settings that `pbp run` goes by. A folder that cannot be written does without."""
    if config.path.exists():
        with suppress(OSError):
            write_atomically(_last_good(config.path), config.text)


def config_in_force(path: Path) -> Config:
    """The file, or while it has a typo, the settings that `pbp run` last went by.

    `run` goes on posting meanwhile, so the GM must still be able to see it, stop it and back it up.
    """
    try:
        return read_config(path)
    except BadInput as error:
        if not (path.exists() and _last_good(path).exists()):
            raise
        with suppress(BadInput):
            config = parse_config(path, read_text(_last_good(path)))
            config._problem = Message("settings.last_good", problem=error.message)
            return config
        raise
