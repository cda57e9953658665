"""OpenChamchiJS's data: a JSON array of responses, numbered from 0."""

import re

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from pbp.boards.fields import JST, LONGEST_POST
from pbp.boards.text import without_controls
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


def parse_text(text: str) -> Thread:
    try:
        responses = RESPONSES.validate_json(text)
    except ValidationError:
        raise BadInput("board.not_responses") from None
    posts = {response.seq: response.post() for response in responses}
    return Thread("", [post for _, post in sorted(posts.items())])
