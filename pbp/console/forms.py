"""A form that the browser has sent, and reading an operation's arguments from it."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from aiohttp import web

from pbp.errors import BadInput
from pbp.games.tally import ruling_in
from pbp.host.gm.operation import ArgumentKind, Operation, Subject, Upload, digest
from pbp.messages import Message


@dataclass(frozen=True)
class SentForm:
    fields: Mapping[str, str]
    file: bytes = b""
    file_name: str = ""

    @classmethod
    async def of(cls, request: web.Request) -> "SentForm":
        try:
            posted = await request.post()
        except ValueError:
            raise BadInput("console.problem.unreadable_form") from None
        fields = {name: value for name, value in posted.items() if isinstance(value, str)}
        if isinstance(upload := posted.get("file"), web.FileField):
            return cls(fields, upload.file.read(), upload.filename)
        return cls(fields)

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    @property
    def digest(self) -> str:
        return digest([sorted(self.fields.items()), hashlib.sha256(self.file).hexdigest()])

    @property
    def seen(self) -> dict[Subject, str]:
        """The stamps that the page had when it was drawn."""
        return {subject: self[f"{subject}_seen"] for subject in Subject}

    def number(self, name: str) -> int | None:
        if not re.fullmatch(r"\d{0,7}", self[name]):
            raise BadInput("console.problem.no_number", typed=self[name][:20])
        return int(self[name]) if self[name] else None

    def minutes(self, name: str) -> timedelta:
        if not re.fullmatch(r"\d{1,6}(?:\.\d+)?", self[name]):
            raise BadInput("console.problem.no_minutes", typed=self[name][:20])
        return timedelta(minutes=float(self[name]))

    def changed(self) -> dict[str, str]:
        """Give each field `set.KEY` that no longer has the value of its hidden `was.KEY`."""
        keys = (name.removeprefix("set.") for name in self.fields if name.startswith("set."))
        return {key: self[f"set.{key}"] for key in keys if self[f"set.{key}"] != self[f"was.{key}"]}

    def settings(self, name: str) -> list[str]:
        """Give only what the GM has changed, as an edit holds from the start of the step."""
        typed = (f"{key}={value}" for key, value in self.changed().items())
        return [*typed, *filter(None, [self[name]])]

    def rulings(self, name: str) -> dict[int, str | None]:
        return dict(map(ruling_in, filter(str.strip, self[name].splitlines())))

    def upload(self) -> Upload:
        """The file that was chosen, or else the text that was pasted in its place."""
        if self.file_name:
            return Upload(self.file_name, self.file)
        return Upload(Message("gm.pasted_text"), self["text"].encode(errors="replace"))

    def arguments_of(self, operation: Operation) -> dict[str, object]:
        values = {each.name: _READERS[each.sort](self, each.name) for each in operation.arguments}
        if any(each.required and values[each.name] is None for each in operation.arguments):
            raise BadInput("console.problem.empty_field")
        return values


_READERS: dict[ArgumentKind, Callable[[SentForm, str], object]] = {
    ArgumentKind.WORD: lambda form, name: form[name] or None,
    ArgumentKind.TEXT: lambda form, name: form[name] or None,
    ArgumentKind.STORY: lambda form, name: form.fields.get(name),
    ArgumentKind.NUMBER: SentForm.number,
    ArgumentKind.FLAG: lambda form, name: bool(form[name]),
    ArgumentKind.DURATION: SentForm.minutes,
    ArgumentKind.SETTINGS: SentForm.settings,
    ArgumentKind.FIELDS: lambda form, name: form.changed(),
    ArgumentKind.UPLOAD: lambda form, name: form.upload(),
}
