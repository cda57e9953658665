"""The stored format. A released migration is never changed: a new format is a new migration."""

from sqlite3 import complete_statement

from sqlite_utils import Database, Migrations

from pbp.store.version_2 import migrate
from pbp.store.version_3 import migrate_orders, migrate_wars

MIGRATIONS = Migrations("pbp")

_VERSION_1 = """
create table campaign (
    id integer primary key check (id = 1),
    rules text not null,
    language text not null,
    file text not null,         -- JSON: the campaign file as the war knows it
    seed text not null,         -- of sealed draws; the closing post reveals it
    secret text not null,       -- of dice keys and serials; never revealed
    keys_spent integer not null,
    finished integer not null,
    closed integer not null,    -- for the night
    paused text,                -- why; only the GM ends a pause
    trouble text,               -- what is in the way for now, and may pass by itself
    tried_at text,              -- of the last post, since the board's interval outlives a restart
    rest_until text,            -- as the board asked with Retry-After
    learned text not null,      -- JSON: limits that the board keeps and does not publish
    crowded integer not null,   -- refusals for posting in a row, since somebody else last posted
    next_url text,              -- of the thread that play is about to move to
    restored integer not null   -- from a backup, and not yet level with the thread
);
create table thread (
    id integer primary key,
    url text not null,
    limits text not null,
    title text not null,
    size integer not null,      -- with the next two, how far it has been read
    last integer not null,
    last_line blob not null,
    ending text,                -- why it takes no more posts
    handed_over text            -- why it is for the GM to start the next
);
create table post (
    id integer primary key,
    thread integer not null references thread,
    number integer not null,
    line blob not null,         -- byte for byte
    form text not null,         -- of those bytes
    fate text                   -- 'edited' or 'deleted', once the board shows it no longer
);
create index post_by_number on post (thread, number);
create table alert (
    id integer primary key,
    at text not null,
    text text not null,
    logged integer not null,
    seen integer not null
);
create index alert_unseen on alert (id) where not seen or not logged;
create table story (  -- pages that are not yet sent
    id integer primary key, text text not null
);
create table scrap (  -- what the GM is typing
    name text primary key, text text not null
);
create table withheld (  -- from the archive
    thread integer not null references thread,
    stamp text not null,        -- a post's time and ID, which outlast its number
    primary key (thread, stamp)
);
create table checkpoint (id integer primary key, scene text not null unique, state text not null);
create table answer (place text primary key, value text not null);
create table edit (
    id integer primary key, scene text not null, path text not null, value text not null
);
create table journal (
    id integer primary key, at text not null, kind text not null, data text not null
);
create trigger journal_keeps_its_rows before delete on journal
    begin select raise(abort, 'the journal is append-only'); end;
create trigger journal_keeps_its_text before update on journal
    begin select raise(abort, 'the journal is append-only'); end;
create table call (
    id integer primary key,
    thread integer not null references thread,
    place text not null,
    for_gm integer not null,
    written integer not null,
    terms text not null,
    among text not null,
    dice text,
    state text not null,
    post integer,
    opened_at text,
    closes_at text,
    reminded_at text,
    grace real not null,        -- seconds
    hold text,
    held_post integer,
    held_at text,
    problem text,
    rulings text not null,
    decided integer,
    heard integer,
    winners text not null
);
create index call_by_state on call (state);
create index call_by_thread on call (thread);
create table verdict (
    call integer not null references call,
    post integer not null,
    kind text not null,
    reason text not null,
    primary key (call, post)
);
create table outbox (
    id integer primary key,
    serial text not null unique,
    passages text not null,
    kind text not null,
    title text,                 -- of the thread that it starts
    ahead_of integer,
    key_index integer,          -- of the dice key that goes in the name field
    call integer references call,
    state text not null,
    body text,                  -- fixed at the first try, so that a resend is the same bytes
    tries integer not null,
    tried_at text,
    thread integer references thread,
    post integer
);
create index outbox_by_state on outbox (state, thread, post);
create index outbox_by_thread on outbox (thread);
"""


@MIGRATIONS()
def version_1(db: Database) -> None:
    # executescript() would commit the migration's transaction.
    statement = ""
    for line in _VERSION_1.splitlines(keepends=True):
        if complete_statement(statement := statement + line):
            db.execute(statement)
            statement = ""


@MIGRATIONS()
def version_2(db: Database) -> None:
    migrate(db)


@MIGRATIONS()
def version_3(db: Database) -> None:
    db.execute("alter table campaign add column marks_version integer not null default 1")
    # JSON: the trips whose keys have shown, and where.
    db.execute("alter table campaign add column leaks text not null default '[]'")
    db.execute("alter table call add column roll text")
    db.execute("alter table call add column leftover text")
    # JSON: a written call's questions, the answers that it brought along, and its result's lines.
    db.execute("alter table call add column questions text")
    db.execute("alter table call add column carried text not null default '{}'")
    db.execute("alter table call add column result text")
    # The place of the order that keeps a written call's answers in the sheets.
    db.execute("alter table call add column kept_at text")
    db.execute("alter table call add column kept text not null default '[]'")  # JSON: its changes
    db.execute("alter table campaign add column first_post text")
    db.execute("alter table thread add column stays_until integer not null default 0")
    db.execute("alter table thread add column moved_to text")
    db.execute("alter table outbox add column copied integer not null default 0")
    db.execute("alter table outbox add column page integer not null default 0")
    migrate_orders(db)
    migrate_wars(db)
    db.execute("create index call_by_post on call (thread, post)")
