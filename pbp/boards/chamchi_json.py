"""OpenChamchiJS's data: a JSON array of responses, numbered from 0, or an archived thread."""

import re
from datetime import datetime

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from pbp.boards.fields import JST, LONGEST_POST, post_of
from pbp.boards.text import escape, without_controls
from pbp.errors import BadInput
from pbp.post import Post, Thread

# The server rolls every such tag as it stores the post, so none can be typed. It leaves a tag
# with a control character in it alone, so they are looked for before any text is cleaned.
_DICE = re.compile(r"\[dice -?[0-9]{1,9} -?[0-9]{1,9}\]-?[0-9]{1,9}\[/dice\]")


class Response(BaseModel):
    seq: int = Field(ge=0, lt=10**6)
    username: str = ""
    author: str | None = Field(None, alias="authorId")
    content: str = ""
    visible: bool = True
    deleted: bool = False
    created: AwareDatetime = Field(alias="createdAt")

    def post(self) -> Post:
        if self.deleted or not self.visible or len(self.content) > LONGEST_POST:
            return Post(self.seq, deleted=True)
        # A typed ◆ is stored as "<>".
        name, _, trip = without_controls(self.username).partition("◆")
        body = without_controls(self.content.replace("\r\n", "\n"))
        time = self.created.astimezone(JST) if 1990 < self.created.year < 3000 else None
        return Post(
            self.seq,
            body,
            name.strip(),
            trip or None,
            time=time,
            stamp=f"{time:%H:%M:%S}" if time else None,  # as its pages show it
            id=self.author,
            markup=tuple(_DICE.findall(self.content)),
            marks_its_dice=True,
        )


RESPONSES = TypeAdapter(list[Response])


class _ArchivedResponse(BaseModel):
    sequence: int = Field(ge=0, lt=10**6)
    username: str = ""
    author: str | None = Field(None, alias="userId")
    created: datetime = Field(alias="createdAt")
    content: str = ""
    """This is HTML."""

    def post(self) -> Post | None:
        when = self.created.astimezone(JST) if self.created.tzinfo else self.created
        header = f"{when:%Y/%m/%d %H:%M:%S}" + (f" ID:{self.author}" if self.author else "")
        body = re.sub(r"(?:<br ?/?>)?\r?\n", "<br>", self.content)
        name = escape(re.sub("</?b>", "", self.username))
        return post_of(self.sequence, name, "", header, body, bare_trip=True)


class _Archive(BaseModel):
    title: str = ""
    responses: list[_ArchivedResponse]


def parse_text(text: str) -> Thread:
    try:
        archive = _Archive.model_validate_json(text) if text.lstrip()[:1] == "{" else None
        responses = archive.responses if archive else RESPONSES.validate_json(text)
        posts = {post.number: post for each in responses if (post := each.post())}
    except (ValidationError, OverflowError):
        raise BadInput("board.not_responses") from None
    return Thread(archive.title if archive else "", [post for _, post in sorted(posts.items())])
