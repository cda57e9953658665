"""Breaking and making contracts, by which a character leaves one camp and joins another."""

from itertools import count

from pbp_engine.grail.camps import Camp, Character
from pbp_engine.grail.standing import settle_rules
from pbp_engine.grail.war import War
from pbp_engine.message import Illegal


def _move(war: War, character: Character, camp: Camp) -> None:
    old = character.camp
    old.members.remove(character)
    camp.members.append(character)
    if old.player or camp.player:
        character.open_up()
    character.own.secret, character.alone_since = not camp.player, None
    if character.role == "master":
        camp.seals, old.seals = old.seals, 0
    if not old.members:
        camp.items, old.items, old.out = camp.items + old.items, [], True
    settle_rules(war)


def _camp_of_its_own(war: War, character: Character) -> Camp:
    """A camp that it has left empty serves again, so that its name and stances come back."""
    empty = (camp for camp in war.camps if camp.name == character.key and not camp.members)
    if camp := next(empty, None):
        camp.out = False
        return camp
    names = (character.key + (str(n) if n > 1 else "") for n in count(1))
    old, name = character.camp, next(name for name in names if name not in war.camp_names)
    return Camp(name, [], temperament=old.temperament, knows=list(old.knows), hidden=old.hidden)


def break_contract(war: War, servant: Character) -> None:
    """The servant becomes a camp of its own, and its master keeps the old one."""
    old = servant.camp
    if servant.role != "servant" or old.master is None or old.out:
        raise Illegal("grail.no_contract", name=servant.key)
    camp = _camp_of_its_own(war, servant)
    if camp not in war.camps:
        war.camps.append(camp)
    _move(war, servant, camp)
    for other in war.camps:
        if other is old or (old.name in other.knows and other is not camp):
            other.find(camp)


def make_contract(war: War, servant: Character, master: Character) -> None:
    """The servant joins its master's camp, unless it is all that is left of the thread's."""
    if servant.role != "servant" or master.role != "master":
        raise Illegal("grail.servant_and_master", servant=servant.key, master=master.key)
    if gone := next((each for each in (servant, master) if each.camp.out), None):
        raise Illegal("grail.has_fallen", name=gone.key)
    if servant.camp is master.camp:
        raise Illegal("grail.contract_exists", servant=servant.key, master=master.key)
    if servant.camp.player and len(servant.camp.members) == 1:
        _move(war, master, servant.camp)
        return
    if (camp := master.camp).off_stage:
        war.extras.remove(camp)
        war.camps.append(camp)
        camp.off_stage = False
    if servant.camp.player:
        war.player.find(camp)
    _move(war, servant, camp)


def perish(war: War, character: Character) -> None:
    """One member falls, and its camp goes on."""
    grave = _camp_of_its_own(war, character)
    grave.out = True
    if grave not in war.camps:
        grave.off_stage = True
        war.extras.append(grave)
    _move(war, character, grave)
