"""Looking a campaign over before it runs. Nothing is posted, and nothing stored."""

from dataclasses import dataclass, field

from pbp.boards.client import Client
from pbp.boards.dat import parse_file
from pbp.errors import Failure
from pbp.games.catalog import CampaignFile, read_campaign
from pbp.games.free.game import FreeGame
from pbp.host.config import Config, Entry
from pbp.host.customs import board_lacks, check_against_game
from pbp.post import Limits, Post

_SHORT_TRIP = 10


@dataclass
class Findings:
    name: str
    problems: list[str] = field(default_factory=list)
    """Each keeps the campaign from running."""
    notes: list[str] = field(default_factory=list)
    title: str | None = None
    posts: int | None = None
    limits: Limits | None = None


async def check(config: Config) -> list[Findings]:
    """A fault in a file raises `BadInput`, before any board is asked."""
    files = [read_campaign(entry.file) for entry in config.campaigns]
    for entry, file in zip(config.campaigns, files, strict=True):
        check_against_game(entry, file)
    async with Client() as client:
        pairs = zip(config.campaigns, files, strict=True)
        return [await _check_board(client, entry, file) for entry, file in pairs]


async def _check_board(client: Client, entry: Entry, file: CampaignFile) -> Findings:
    found = Findings(entry.name)
    try:
        thread = parse_file(await client.whole(entry.thread))
        found.limits = await client.limits(entry.thread)
    except Failure as error:
        found.problems.append(str(error))
        return found
    found.title, found.posts = thread.title, len(thread.posts)
    found.problems += filter(None, [board_lacks(entry, thread.posts)])
    found.notes += _advice(entry, file, thread.posts)
    return found


def _advice(entry: Entry, file: CampaignFile, posts: list[Post]) -> list[str]:
    trips = [post.trip for post in posts if post.trip]
    starter = f' (the first post has "{posts[0].trip}")' if posts and posts[0].trip else ""
    advice = {
        "every trip in the thread has 10 characters; if the board makes no longer ones, "
        'a trip hides its roll poorly, so use dice = "digest"': (
            entry.dice == "trip" and trips and all(len(trip) <= _SHORT_TRIP for trip in trips)
        ),
        "the board shows no IDs, so each post is a vote and nobody is a repeat winner": not any(
            post.poster for post in posts
        ),
        f"gm_trip is not set{starter}, so only calls posted through pbp are settled": (
            isinstance(file.game, FreeGame) and not entry.gm_trip
        ),
        f"no post in the thread has the trip {entry.gm_trip} yet": (
            entry.gm_trip and entry.gm_trip not in trips
        ),
        "nothing will be posted until accept_terms = true": (
            entry.posting != "paste" and not entry.accept_terms
        ),
    }
    return [text for text, due in advice.items() if due]
