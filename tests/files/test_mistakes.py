"""A mistake in a file is told with its place, its cause and its mend."""

import re
from pathlib import Path

import pytest
from pydantic import BaseModel, Field, ValidationError

from pbp.errors import BadInput
from pbp.files import explain, parse_toml
from pbp.messages import ENGLISH, Audience


class Camp(BaseModel):
    name: str = Field("", max_length=3)
    level: int = Field(1, ge=1, le=99)
    player: bool = False
    items: list[str] = Field([], max_length=1)


class War(BaseModel):
    camp: list[Camp]


def explained(skip=0, **values):
    data = {"camp": [{"name": "剣陣営"} | values]}
    with pytest.raises(ValidationError) as error:
        War.model_validate(data)
    return explain(error.value, data, skip)


@pytest.mark.parametrize(
    ("values", "english"),
    [
        ({"level": 0}, "level: 0 does not fit; write 1 or more"),
        ({"level": 100}, "level: 100 does not fit; write 99 or less"),
        ({"level": "高"}, "level: '高' does not fit; write a whole number"),
        ({"level": 1.5}, "level: 1.5 does not fit; write a whole number"),
        ({"level": {}}, "level: a table does not fit; write a whole number"),
        ({"player": "はい"}, "player: 'はい' does not fit; write true or false"),
        ({"name": "四字熟語"}, "name: '四字熟語' does not fit; write at most 3 characters"),
        ({"items": True}, "items: true does not fit; write a list"),
        ({"items": [1]}, 'items[1]: 1 does not fit; write "text in quotes"'),
        ({"items": ["a", "b"]}, "items: it has too many; give at most 1"),
    ],
)
def test_a_value_that_does_not_fit(values, english):
    message = explained(skip=2, **values)
    assert ENGLISH.say(message) == english
    for language in ("ja", "ko"):
        cause = Audience(language).say(message).partition(": ")[2]
        assert set(re.findall("[A-Za-z]+", cause)) <= {"true", "false"}


def test_the_console_shows_a_place_in_a_file_as_a_trail():
    message = explained(level=0)
    cause = "ここに0は使えません。1 以上の数にしてください"
    assert Audience("ja").say(message) == f"camp[剣陣営].level: {cause}"
    assert Audience("ja", console=True).say(message) == f"陣営 › 剣陣営 › レベル: {cause}"


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("a = 1\nb　= 2\n", "line 2, column 2: replace a full-width space"),
        ("a = 1\na = 2\n", "line 2, column 6: this is set twice; keep only one of them: a = 2"),
        ("a = 1\na = 2", "line 2, column 6: this is set twice"),
        ('a = "冬\n', "line 1, column 7: close the quote"),
        ("a = [1 2]\n", "line 1, column 8: a comma or a closing bracket is missing"),
        ("[camp\n", "line 1, column 6: write a heading as [name]"),
        ("筋力 = 1\n", 'line 1, column 1: put a key that is not ASCII in "quotes"'),
        ("a = 冬\n", 'line 1, column 5: write it as key = "text"'),
        ("a = [1,\n", "the file ends too soon; close the quote or bracket"),
    ],
)
def test_bad_syntax(text, english):
    with pytest.raises(BadInput) as error:
        parse_toml(Path("f"), text)
    assert str(error.value).startswith(f"f: {english}")
