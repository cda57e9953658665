"""`set` in a game that takes no orders, where it becomes an edit of the current step."""

from dataclasses import replace

from pbp.errors import BadInput
from pbp.host.gm import committing, revisions
from pbp.host.session import Session
from pbp.render.layout import Passage
from pbp_engine.books.events import ValuesChanged, differences
from pbp_engine.books.keeper import rehearse
from pbp_engine.books.orders import Setting
from pbp_engine.books.scope import Address, Scope, addresses, views
from pbp_engine.books.sheets import Books
from pbp_engine.books.system import System
from pbp_engine.expressions.operations import number


def set_by_editing(session: Session, order: Setting) -> None:
    """A game that takes no orders is edited from the start of its step, which is then played again.

    So what the step has done to a value is taken off the number that the edit gives it.
    """
    game, wording, state = session.file.game, session.file.wording, session.progress().state
    if order.takes_a_turn:
        raise BadInput("books.no_dice_in_this_game")
    books = session.books
    for change in order.changes:  # no value can be added
        Scope(books, anybody=True).locate(change.target)
    after = rehearse(order, System(), books)
    wanted = {at: _number_at(after, at) for at in addresses(books)}
    wanted = {at: value for at, value in wanted.items() if value != _number_at(books, at)}
    given = dict(wanted)
    for _ in range(2):
        proposal = revisions.edit(
            session, [game.setting(state, wording, *e) for e in given.items()]
        )
        reached = game.books(proposal.revision.after.state, wording)
        missed = {at: value - _number_at(reached, at) for at, value in wanted.items()}
        if not any(missed.values()):
            told = differences(views(books), views(reached), {}, order.purpose)
            said = [
                Passage(wording.tell(event)) for event in told if isinstance(event, ValuesChanged)
            ]
            committing.commit(session, replace(proposal, said=said))
            return
        given = {at: value + missed[at] for at, value in given.items()}
    raise BadInput("books.not_in_mid_step", names=[str(at) for at, off in missed.items() if off])


def _number_at(books: Books, address: Address) -> int:
    return number(Scope(books).read(address).value)
