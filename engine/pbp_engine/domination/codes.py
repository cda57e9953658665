"""The codes by which hidden cards are named in public."""

from pbp_engine.chance import Draw
from pbp_engine.domination.cards import DECK, SKILLS, DominationCampaign
from pbp_engine.domination.table import Player

# Codes omit letters that could be read as a digit, an attribute or the x of x2.
LETTERS, DIGITS = "BCDEFGHJKLNPQRTUVWYZ", "23456789"
JOIN_CODE_LENGTH = 8

CODES = [letter + digit for letter in LETTERS for digit in DIGITS]


def place_of_codes(round_number: int, seat: int) -> str:
    return f"round{round_number}/codes/seat{seat}"


def coded_slots(campaign: DominationCampaign) -> list[str]:
    """Sheets go out before masters are picked, so the slots that any master adds have codes."""
    added = max(len(campaign.pack.masters[key].deck) for key in campaign.master_keys)
    return [*(f"a{n}" for n in range(DECK + added)), *(f"s{n}" for n in range(SKILLS))]


def codes_for(
    campaign: DominationCampaign, player: Player, round_number: int, sealed: Draw
) -> dict[str, str]:
    """Draw a code for each slot. A player's page draws them too, from the seat's own secret."""
    draw = Draw(player.secret, f"round{round_number}") if player.secret else sealed
    slots = coded_slots(campaign)
    return dict(zip(slots, draw.some(CODES, len(slots)), strict=True))


def join_code(draw: Draw) -> str:
    """A join code looks like no word and no card's code."""
    return "".join(draw.pick(DIGITS if n % 4 > 1 else LETTERS) for n in range(JOIN_CODE_LENGTH))
