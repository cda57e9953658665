"""Every row of the reference's forms.tsv. Its answers to Grail's questions are in test_reader."""

import csv
import re
from datetime import time, timedelta

import pytest

from pbp.anchors.answers.reader import read
from pbp.anchors.answers.several_questions import read_several
from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.die import PostDie, Source, thrown
from pbp.anchors.model.terms import Method
from pbp.boards.dat import parse_line
from pbp.dice.board import rolled_in
from pbp.games.results import shows_doubles
from pbp.post import Post


@pytest.fixture(scope="module")
def rows(reference):
    with (reference / "cases/forms.tsv").open(encoding="utf-8", newline="") as file:
        found = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [row | {"text": row["text"].replace("\\n", "\n")} for row in found]


DICE = {
    "dice": Source.BOARD, "comma": Source.COMMA, "comma last digit": Source.COMMA_DIGIT,
    "comma reversed": Source.COMMA_REVERSED, "seconds last digit": Source.SECONDS,
}  # fmt: skip


def listed_call(reading):
    meant = {
        "posts": [],
        "method": Method.TAKE,
        "die": None,
        "when": None,
        "votes": 0,
        "numbers": None,
        "replaces": False,
    }
    for part in reading.split(";"):
        numbers = [int(n) for n in re.findall(r"\d+", part.partition(" of thread")[0])]
        if part.startswith("post"):
            meant["posts"] = (
                list(range(numbers[0], numbers[1] + 1)) if ".." in part else numbers or [101]
            )
        elif part.startswith("window"):
            meant["when"] = time(*numbers) if "until" in part else timedelta(minutes=numbers[0])
        elif part.startswith("first to"):
            meant |= {"method": Method.FIRST_TO, "votes": numbers[0]}
        elif part.startswith("number"):
            meant["numbers"] = numbers[1]
        elif part == "replaces open call":
            meant["replaces"] = True
        elif part == "majority":
            meant["method"] = Method.VOTE
        else:
            before, die, after = re.fullmatch("(max |min |)(.*?)( sum|)", part).groups()
            methods = {"max ": Method.HIGHEST, "min ": Method.LOWEST, " sum": Method.TOTAL}
            meant |= {"die": DICE[die], "method": methods.get(before + after, Method.TAKE)}
    return meant


def found_call(text):
    body = parse_line(100, f"GM<><>2027/01/01(金) 21:00:00<>{text.replace('>', '&gt;')}<>").body
    said = read_call(body, 100, "1234")
    if not said.questions:
        return "ambiguous" if said.problem else "not a call"
    terms, form = said.questions[0].terms, said.questions[0].form
    return {
        "posts": [100 + offset for question in said.questions for offset in question.terms.targets],
        "method": terms.method, "die": terms.die and terms.die.source, "when": terms.lasts or terms.until,
        "votes": terms.votes, "numbers": form.most if form.number else None, "replaces": said.replaces,
    }  # fmt: skip


def test_calls(rows):
    calls = {row["text"]: row["reading"] for row in rows if row["kind"] == "call"}
    assert len(calls) > 70
    assert {text: found_call(text) for text in calls} == {
        text: reading if reading in ("ambiguous", "not a call") else listed_call(reading)
        for text, reading in calls.items()
    }


def test_answers_to_a_written_list(rows):
    kinds = {
        "no answer": {"not-an-answer", "ambiguous"},  # what speaks of an option is held
        "invalid": {"not-offered", "not-an-answer", "ambiguous"},
        "defer:next": {"handed-on"},
        "defer:previous": {"same-as"},
        "same as post:102": {"same-as"},
    }
    misread, answers = [], [row for row in rows if row["context"].startswith("choice")]
    for row in answers:
        [question] = read_call(
            row["context"].partition(": ")[2].replace(", ", "\n") + "\n↓1", 100
        ).questions
        found, listed = read(question.form, row["text"]), row["reading"].split(";")[0]
        if (f"choice:{found.option}" if found.option else found.kind) not in kinds.get(
            listed, {listed}
        ):
            misread.append(row["text"])
    assert len(answers) > 70
    assert misread == []


def test_two_questions(rows):
    forms = [question.form for question in read_call("1．a\n2．b\n\n1．c\n2．d\n↓1", 100).questions]
    listed = {row["text"]: row["reading"] for row in rows if row["context"].startswith("two")}
    assert len(listed) > 3
    assert {
        text: "choices:" + ",".join(r.option for r in read_several(forms, text)) for text in listed
    } == listed


def test_board_dice(rows):
    dice = [row for row in rows if row["kind"] == "dice"]
    assert len(dice) > 20
    for row in dice:
        text, _, asked = row["text"].partition(" when ")
        value = thrown(
            PostDie(Source.BOARD, sides=100 if asked else None), Post(1, text, markup=(text,))
        )
        listed = dict(part.partition(":")[::2] for part in row["reading"].split(";"))
        if "dice" in listed:
            assert (value, rolled_in(text)[0].total) == (
                int(listed["dice"]),
                int(listed.get("total", value)),
            )
        else:
            assert value in (["several_dice"] if "ambiguous" in listed else ["no_die", "wrong_die"])
        if "choice" in listed:
            assert (
                read(read_call("1．a\n2．b\n3．休息\n↓1", 1).questions[0].form, text).option
                == listed["choice"]
            )


def test_headers(rows):
    headers = [row for row in rows if row["kind"] == "header"]
    assert len(headers) > 10
    for text, reading in ((row["text"], row["reading"]) for row in headers):
        if text[0].isdigit():
            stamp = parse_line(1, f"<><>2027/01/01(金) {text.split()[0]}<>a<>").stamp
            comma = Source.COMMA_REVERSED if "reversed" in text else Source.COMMA
            for name, _, value in (part.partition(":") for part in reading.split(";")):
                source = (
                    Source.SECONDS
                    if "seconds" in name
                    else Source.COMMA_DIGIT
                    if "digit" in name
                    else comma
                )
                die = PostDie(source).in_stamp(stamp)
                assert (
                    shows_doubles(PostDie(source), die) if name == "doubles" else die == int(value)
                )
        elif text.startswith("ID"):
            assert parse_line(1, f"<><>2027/01/01(金) 21:00:00 {text}<>a<>").poster is None
        else:
            trip = parse_line(
                1, re.sub("◆.*", r"</b>\g<0> <b>", text) + "<><>2027/01/01(金) 21:00:00<>a<>"
            ).trip
            assert (f"trip:{len(trip)} chars" if trip else "not a trip") == reading
