"""Making a war's first state from its campaign file."""

from pbp_engine.books import triggers
from pbp_engine.books.applying import hold_within_bounds
from pbp_engine.books.system import System
from pbp_engine.grail.campaign import GrailCampaign, Setup
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.ledger import ledger, take_back
from pbp_engine.grail.roster import CampSheet
from pbp_engine.grail.standing import apply_own_rules, settle_rules
from pbp_engine.grail.war import War

_NO_SYSTEM = System.model_construct()


def start(campaign: GrailCampaign, setup: Setup | None = None, kind: type[War] = War) -> War:
    """`setup` is the campaign's, which is too slow to make anew for each of many wars."""
    setup = setup or campaign.setup
    war = kind(setup, [], setup.day, setup.first_step, setup.days)
    camps = [(war.enter(sheet), sheet) for sheet in campaign.camps]
    war.index()
    extras = [war.enter_extra(extra) for extra in campaign.extras]
    take_over_system(war, _NO_SYSTEM)
    for camp, sheet in camps:
        equip(camp, sheet)
        war.set_known(camp, sheet.known, sheet.known_skills)
    for camp in extras:
        equip(camp)
    for camp, sheet in camps:
        for other, stance in sheet.stances.items():
            war.set_stance(camp, war.camp(other), stance, openly=False)
    if setup.triggers:  # what holds at the start has not come to hold
        war.books.holding = {}
        take_over_system(war, setup.system)
    return war


def equip(camp: Camp, sheet: CampSheet | None = None) -> None:
    """Give a camp that enters the war its seals and its mana."""
    camp.seals = camp.most_seals if sheet is None or sheet.seals is None else sheet.seals
    for servant in camp.servants:
        servant.mana = servant.cap if servant.sheet.mana is None else servant.sheet.mana


def take_over_system(war: War, old: System) -> None:
    """Make in the books the changes that the file's own sheets and rules have had."""
    apply_own_rules(war)
    system = war.setup.system
    if any(each.sheets or each.states or each.status or each.triggers for each in (old, system)):
        system.take_over(books := ledger(war), old)
        hold_within_bounds(books)
        triggers.prime(system, books)
        take_back(war, books)
        settle_rules(war)
