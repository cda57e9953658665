"""A war's characters as sheets in the books, beside the GM's own."""

from dataclasses import replace
from functools import lru_cache

from pbp_engine.books.sheets import CEILING, Books, Entry, LentValues, Sheet
from pbp_engine.expressions.operations import number
from pbp_engine.grail.camps import Character
from pbp_engine.grail.roster import SPELLINGS
from pbp_engine.grail.stats import STATS
from pbp_engine.grail.war import War

DAY = ("day", "日目", "일차")


@lru_cache(maxsize=4096)
def _entry(value: int, least: int, most: int | str, secret: bool | None) -> Entry:
    # Checking a bound would parse it, and most wars can do without the parser.
    return Entry.model_construct(value=value, min=str(least), max=str(most), secret=secret)


def _ruled(character: Character) -> dict[str, Entry]:
    camp, seen = character.camp, False if character.stats_known else None
    numbers = character.sheet.numbers.items()
    entries = {name: _entry(n, int(name == "level"), CEILING, seen) for name, n in numbers}
    if character.role == "servant":
        cap = f"level*{camp.house.mana_per_level}"
        entries["mana"] = _entry(character.mana, -CEILING, cap, None)
    elif character.role == "master":
        entries["seals"] = _entry(camp.seals, 0, camp.house.seals, None)
    return entries


def ledger(war: War) -> Books:
    """Make books that have every value of the war. `take_back` keeps what is changed in them."""
    sheets: dict[str, Sheet] = {}
    ruled = []
    for key, character in war.characters.items():
        entries = _ruled(character)
        ruled += [(key, name) for name in entries]
        sheets[key] = Sheet(character.own.secret, entries | character.own.values)
    sheets |= {name: Sheet(s.secret, dict(s.values)) for name, s in war.books.sheets.items()}
    lent = LentValues(frozenset(ruled), SPELLINGS, dict.fromkeys(DAY, war.day))
    return replace(war.books, sheets=sheets, holding=dict(war.books.holding), ruled=lent)


def take_back(war: War, books: Books) -> None:
    for key, character in war.characters.items():
        sheet = books.sheets[key]
        own = {n: each for n, each in sheet.values.items() if (key, n) not in books.ruled.values}
        numbers = {n: number(each.value) for n, each in sheet.values.items() if n not in own}
        character.own = Sheet(sheet.secret, own)
        character.mana = numbers.pop("mana", 0)
        character.camp.seals = numbers.pop("seals", character.camp.seals)
        if numbers != character.sheet.numbers:
            stats = [numbers[stat] for stat in STATS]
            character.sheet = character.sheet.changed(level=numbers["level"], stats=stats)
    others = {name: sheet for name, sheet in books.sheets.items() if name not in war.characters}
    war.books = replace(books, sheets=others, ruled=LentValues())
    war.index()
