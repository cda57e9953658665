import pytest

from pbp.anchors.form import Form, Pick
from pbp.anchors.reader import read
from pbp.anchors.resolver import Call, settle
from pbp.post import Post

FORM = Form(tuple(Pick(key, ()) for key in "123"))


def settled(bodies, offset=1, **more):
    posts = [Post(n, body, deleted=body == "gone") for n, body in enumerate(bodies, 101)]
    found = settle(
        Call(100, offset),
        posts,
        lambda p: read(FORM, p.body),
        is_own=lambda p: "GM" in p.body,
        **more,
    )
    decided = (found.post and found.post.number, found.reading and found.reading.option)
    return [str(verdict.kind) for verdict in found.verdicts], decided


@pytest.mark.parametrize(
    ("bodies", "more", "verdicts", "decided"),
    [
        ([], {}, [], (None, None)),
        (["2", "3"], {}, ["taken", "late"], (101, "2")),
        (
            ["ksk", "安価下", "こんばんは", "9", "gone", "GM 1", "3"],
            {},
            ["pass", "handed-on", "not-an-answer", "not-offered", "deleted", "own", "taken"],
            (107, "3"),
        ),
        (["1", "2"], {"offset": 2}, ["early", "taken"], (102, "2")),
        (["1", "安価上"], {"offset": 2}, ["early", "taken"], (102, "1")),
        (["3", "ksk", ">>101に同意"], {"offset": 3}, ["early", "early", "taken"], (103, "3")),
        (["安価下", "安価上", "2"], {}, ["handed-on", "same-as", "taken"], (103, "2")),
        ([">>102に同意", ">>101に同意"], {}, ["same-as", "same-as"], (None, None)),
        (["1か3", "2"], {}, ["ambiguous"], (101, None)),
        (["1か3", "2"], {"wait_for_gm": False}, ["ambiguous", "taken"], (102, "2")),
        (["1か3", "2"], {"ruled_out": {101}}, ["ruled-out", "taken"], (102, "2")),
    ],
)
def test_rulings(bodies, more, verdicts, decided):
    assert settled(bodies, **more) == (verdicts, decided)
