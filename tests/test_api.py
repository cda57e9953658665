"""The library, and its page of the manual."""

import dataclasses
import doctest
import inspect
import re
import shutil

import pytest

from pbp import api
from tests.support.process import ROOT, json_lines, pbp

PAGE = ROOT / "docs" / "library.md"
MANUAL = PAGE.read_text("utf-8")
INTERNAL = {"stamp", "markup", "marks_its_dice"}


@pytest.fixture(autouse=True)
def files_of_the_manual(tmp_path, monkeypatch):
    (tmp_path / "thread.txt").write_text(re.search(r"(?s)```text\n(.*?)```", MANUAL)[1], "utf-8")
    shutil.copy(ROOT / "tests/stored/version-1/finished/grail.dat", tmp_path / "war.dat")
    monkeypatch.chdir(tmp_path)


def test_the_manuals_examples_hold():
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert (failed, attempted) == (0, MANUAL.count("\n>>> "))


@pytest.mark.parametrize("name", api.__all__)
def test_every_public_name_field_and_keyword_is_documented(name):
    public = getattr(api, name)
    if dataclasses.is_dataclass(public):
        [row] = re.findall(rf"(?m)^\| `{name}` \|.*", MANUAL)
        fields = {field.name for field in dataclasses.fields(public)} - INTERNAL
        assert [field for field in fields if f"`{field}`" not in row] == []
    elif inspect.isfunction(public):
        section = MANUAL.partition(f"## `{name}(")[2].partition("\n## ")[0]
        assert [each for each in inspect.signature(public).parameters if each not in section] == []
    else:
        assert f"`{name}`" in MANUAL


def test_nothing_that_is_returned_can_be_changed(tmp_path):
    def walk(value):
        assert not isinstance(value, list | dict | set)
        if dataclasses.is_dataclass(value):
            assert getattr(api, type(value).__name__) is type(value)
            assert value.__dataclass_params__.frozen
            value = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
        for part in value if isinstance(value, tuple) else ():
            walk(part)

    thread, war = tmp_path / "thread.txt", tmp_path / "war.dat"
    walk((api.read(thread), api.tally(thread, 1), api.verify(war), api.dice("x2 choice2[a,b,c]")))


@pytest.mark.parametrize(
    ("work", "error", "cause"),
    [
        (lambda: api.read("missing.dat"), api.BadInput, "missing.dat"),
        (lambda: api.tally("thread.txt", 1, tie="last"), api.BadInput, "last"),
        (lambda: api.tally("thread.txt", 1, timezone="Mars"), api.BadInput, "Mars"),
        (lambda: api.tally("thread.txt", 1, language="fr"), api.BadInput, "fr"),
        (lambda: api.tally("thread.txt", 1, thread=2), api.BadInput, "thread"),
        (lambda: api.tally("thread.txt", 1, thread=-1), api.BadInput, "thread"),
        (lambda: api.verify("thread.txt"), api.Failure, "campaign"),
        (lambda: api.verify(), api.Failure, "campaign"),
        (lambda: api.dice("2d6+"), api.BadInput, "2d6"),
        (lambda: api.dice("1d6/0"), api.BadInput, "0"),
        (lambda: api.dice("1d6", faces=[7]), api.BadInput, "7"),
        (lambda: api.dice("1d6", faces=[-1]), api.BadInput, "-1"),
    ],
)
def test_an_error_is_the_packages_own_and_names_its_cause(work, error, cause):
    with pytest.raises(error, match=cause):
        work()


def test_the_json_of_verify_keeps_its_keys():
    [line, *_] = json_lines(pbp("verify", "war.dat", "--json"))
    assert " ".join(line) == (
        "call answer reveal key hidden posted value ok problem status source notes comma purpose "
        "faces opening gm"
    )


def test_a_ruling_on_a_post_that_is_not_there_is_noted():
    [note] = api.tally("thread.txt", 1, rulings={999: 1}, language="en").notes
    assert "no post 999" in note
