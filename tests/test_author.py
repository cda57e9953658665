"""Whose post is the GM's."""

import pytest

from pbp.author import Author
from pbp.post import Post

GM = Author(frozenset({"GMtrip"}), is_original=lambda post: post.number == 5)
CALL = Post(5, trip="keytrip", id="today")


@pytest.mark.parametrize(
    ("post", "signed", "wrote"),
    [
        (Post(6, trip="GMtrip", id="tomorrow"), True, True),
        (CALL, True, True),
        (Post(6, id="today"), False, True),  # perhaps somebody on the GM's network
        (Post(6, trip="keytrip"), False, True),  # anybody's, once that key is revealed
        (Post(6, trip="reader", id="other"), False, False),
        (Post(6), False, False),
    ],
)
def test_a_trip_is_proof_and_an_id_a_likeness(post, signed, wrote):
    gm = GM.who_wrote(CALL)
    assert (gm.signed(post), gm.wrote(post)) == (signed, wrote)


def test_a_hidden_id_is_nobodys():
    assert not GM.who_wrote(Post(5, id="???")).wrote(Post(6, id="???"))


def test_each_id_of_a_signed_post_is_learned():
    posts = [Post(1, id="a"), Post(2, trip="GMtrip", id="a"), Post(3, id="b")]
    assert [GM.with_ids_in(posts).wrote(post) for post in posts] == [True, True, False]
