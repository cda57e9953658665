"""A post's state and a call's each have one writer, which keeps to its table."""

import ast

import pytest

from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.open_call import OpenCall
from pbp.host.outbox.states import TRANSITIONS
from pbp.store.rows import CallState, PostState
from tests.support.source import last_name, trees


def test_only_two_modules_assign_a_state():
    writers = {
        path
        for path, tree in trees().items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr == "state" and path.startswith("pbp/")
    }
    assert writers == {"pbp/host/outbox/states.py", "pbp/host/calls/states.py"}


def test_nothing_tests_the_type_of_an_open_call():
    import pbp.host.gm.call_operations  # noqa: F401

    kinds, unseen = set(), [OpenCall]
    while unseen:
        kinds.add((kind := unseen.pop()).__name__)
        unseen += kind.__subclasses__()
    tested = {
        last_name(part)
        for tree in trees().values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and last_name(node.func) == "isinstance"
        for part in ast.walk(node.args[1])
    }
    assert (len(kinds), kinds & tested) == (6, set())


def test_nothing_leaves_the_last_states():
    changed = {old for table in TRANSITIONS.values() for old, new in table.items() if old != new}
    assert set(PostState) - changed == {PostState.SENT, PostState.WITHDRAWN}
    assert {state for state in CallState if not states.TRANSITIONS[state]} == {
        CallState.SETTLED,
        CallState.WITHDRAWN,
    }


async def test_a_post_on_its_way_cannot_be_withdrawn_nor_a_settled_call_opened(table):
    war = await table(posting="paste")
    with war.gm() as session:
        row, call = session.store.unsent()[0], session.store.rules_call()
        outbox.begin_try(session, row, "body")
        with pytest.raises(AssertionError, match="sending"):
            outbox.withdraw(session, row)
        states.close(session, call)
        with pytest.raises(AssertionError, match="settled"):
            states.enter(session, call, CallState.OPEN)
