"""Take the pictures of the guides again, and write them to OUT/LANGUAGE/pictures."""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from screenshots import domination, first_evening, grail_war, own_system, records
from screenshots.console import WINDOW, Console
from screenshots.process import ROOT, running_pbp
from screenshots.samples import SAMPLES

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_PATIENCE_MILLISECONDS = 60_000
# Each tour goes on from the campaign that the one before it has left open.
_TOURS = (first_evening.tour, own_system.tour, records.tour, grail_war.tour, domination.tour)


def take_pictures(language: str, folder: Path) -> None:
    """Use the system's Chromium, or else the one that Playwright has installed."""
    executable = next(filter(None, map(shutil.which, _BROWSERS)), None)
    with running_pbp() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        context = browser.new_context(locale=language, viewport=WINDOW)
        context.grant_permissions(["notifications"])
        context.set_default_timeout(_PATIENCE_MILLISECONDS)
        expect.set_options(timeout=_PATIENCE_MILLISECONDS)
        console = Console(context.new_page(), link, folder)
        for tour in _TOURS:
            tour(console, SAMPLES[language])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m screenshots", description=__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help="by default, all")
    parser.add_argument("--out", type=Path, default=ROOT / "docs", help="by default, docs")
    arguments = parser.parse_args()
    if unknown := [each for each in arguments.languages if each not in SAMPLES]:
        parser.error(f"{unknown[0]} is not one of {', '.join(SAMPLES)}")
    for language in arguments.languages or SAMPLES:
        folder = arguments.out / language / "pictures"
        take_pictures(language, folder)
        print(folder)


if __name__ == "__main__":
    main()
