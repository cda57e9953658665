"""What a player is given, as a file that needs nothing else."""

from jinja2 import Environment, StrictUndefined

from pbp.catalogue import TEMPLATES
from pbp.games.seating import SeatSheet
from pbp.render.wording import Wording


def filled_in(name: str, wording: Wording, **facts: object) -> str:
    source = (TEMPLATES / "web" / name).read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    return template.render(facts, language=wording.word("language", "sign"))


def as_page(wording: Wording, sheet: SeatSheet) -> str:
    return filled_in("sheet.html", wording, **sheet._asdict())


def as_text(sheet: SeatSheet) -> str:
    tables = [
        (heading, [f"{code}  {card}" for code, card in rows]) for heading, rows in sheet.tables
    ]
    parts = ("\n".join([f"## {heading}", *lines]) for heading, lines in (*sheet.sections, *tables))
    return "\n\n".join([f"# {sheet.title}", *parts]) + "\n"
