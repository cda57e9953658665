"""Every message has three languages, and nothing reaches a user as a bare string."""

import ast
import re
from functools import cache

import pytest
from jinja2 import meta

from pbp import catalogue
from pbp.catalogue import LANGUAGES, TEMPLATES
from pbp.games import RULESETS
from pbp.games.registry import GAMES
from pbp.messages import FOR_CONSOLE, Audience, Message, _phrases
from pbp.store.version_2 import SENTENCES
from pbp_engine.asks import Roll
from tests.engine.test_conformance import stepped
from tests.support.source import last_name, trees

SECTIONS = sorted(
    {path.stem for path in (TEMPLATES / "catalogue").glob("*/*.toml")} - {"posts"} | {*RULESETS}
)
FOR_THE_TERMINAL = re.compile(r"^help\.|(^|\.)terminal\.")
LABELS = ("console", "form", "archive", "localboard", "help")
"""Pages and `--help` look these sections up by themselves, and their own tests draw them all."""


@cache
def texts(language):
    rows = ((name, catalogue.section(name, language)) for name in SECTIONS)
    alerts = {k: text for k, text in catalogue.posts(language).items() if k.startswith("alert.")}
    return alerts | {f"{name}.{key}": text for name, row in rows for key, text in row.items()}


@cache
def facts_used(key):
    """By any language, in the terminal or in the console."""
    used = set()
    for language in LANGUAGES:
        jinja = _phrases(key.partition(".")[0], language).jinja
        for text in filter(None, map(texts(language).get, (key, key + FOR_CONSOLE))):
            used |= meta.find_undeclared_variables(jinja.parse(text))
    return used


@pytest.mark.parametrize("section", SECTIONS)
def test_no_message_lacks_a_language(section):
    japanese, *others = (set(catalogue.section(section, language)) for language in LANGUAGES)
    assert japanese
    assert [keys ^ japanese for keys in others] == [set(), set()]


@pytest.mark.parametrize("language", ["ja", "ko"])
def test_no_sentence_is_left_in_english(language):
    def words(text):
        return re.sub(r'\{[{%].*?[%}]\}|`.*?`|".*?"|pbp \w+', "", text)

    sentence = re.compile(r"\b[a-z]+ [a-z]+ [a-z]+\b")
    assert [key for key, text in texts(language).items() if sentence.search(words(text))] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_console_names_no_command_flag_or_setting(language):
    """It may name a key of a file that is written by hand, but then not by its TOML path."""
    of_the_terminal = re.compile(
        r"`|(?<![\w-])--[a-z]|pbp (gm|run|new|check|status|restore|verify)\b|campaign\[|[a-z]Error\b"
        r"|\b(posting|reading|dice|dialect|accept_terms) = |post_interval\b(?!')"
    )
    everything = texts(language)
    shown = {
        key: everything.get(key + FOR_CONSOLE, text)
        for key, text in everything.items()
        if not FOR_THE_TERMINAL.search(key)
    }
    assert [key for key, text in shown.items() if of_the_terminal.search(text)] == []
    labels = {each for text in shown.values() for each in re.findall(r"label\('(.+?)'\)", text)}
    known = {key for name in ("console", "form") for key in catalogue.section(name, language)}
    assert labels - known == set()


@cache
def error_classes():
    """The names of `Explained` and all that derive from it."""
    classes = [
        n for tree in trees().values() for n in ast.walk(tree) if isinstance(n, ast.ClassDef)
    ]
    names = {"Explained"}
    while more := {c.name for c in classes if names & set(map(last_name, c.bases))} - names:
        names |= more
    return names


def has_words(node):
    """Whether an expression has English of its own, outside any call that it makes for a message."""
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and bool(
            re.search(r"[A-Za-z]{2,} [a-z]{2,}", node.value)
        )
    return any(map(has_words, ast.iter_child_nodes(node)))


def faults_in(tree):
    """Each way in which the code would show a user something that is not in the catalogue."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            own = last_name(node.exc.func) in (*error_classes(), "AssertionError")
            if not own and has_words(node.exc):
                yield node.lineno, "an error with a sentence"
        if not (isinstance(node, ast.Call) and node.args):
            continue
        name, first = last_name(node.func), node.args[0]
        if name in ("echo", "secho", "print", "info", "warning") and has_words(first):
            yield node.lineno, "printed words"
        if name in ("Message", *error_classes()):
            yield from ((node.lineno, fault) for fault in faults_of_message(first, node.keywords))


def faults_of_message(key, keywords):
    if any(has_words(keyword.value) for keyword in keywords):
        yield "a fact in English"
    if isinstance(key, ast.JoinedStr):  # only as `f"gm.verdict.{kind}"` picks from a table
        fixed = "".join(part.value for part in key.values if isinstance(part, ast.Constant))
        if not re.fullmatch(r"[\w.]*\.", fixed):
            yield "a sentence for a key"
    elif isinstance(key, ast.BinOp) or last_name(getattr(key, "func", None)) in ("str", "format"):
        yield "a sentence for a key"
    elif isinstance(key, ast.Constant):
        given = {keyword.arg for keyword in keywords}
        if key.value not in texts("en"):
            yield "no such key"
        elif None not in given and facts_used(key.value) - given:
            yield "a fact is missing"


def test_no_error_or_remark_is_a_bare_string():
    found = [(path, *fault) for path, tree in trees().items() for fault in faults_in(tree)]
    assert found == []


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ('raise BadInput("no draft waits")', "no such key"),
        ('raise Unreachable(f"{host} is down")', "a sentence for a key"),
        ("raise Failure(str(error))", "a sentence for a key"),
        ('raise Illegal("cannot use " + name)', "a sentence for a key"),
        ('raise ValueError(f"{name} is too long")', "an error with a sentence"),
        ('raise click.UsageError("give the name")', "an error with a sentence"),
        ('click.echo(f"Wrote {count} more files")', "printed words"),
        ('Message("gm.ended")', "a fact is missing"),
        ('Message("gm.ended", campaign="the last war")', "a fact in English"),
    ],
)
def test_a_bare_string_would_be_found(code, fault):
    assert [found for _, found in faults_in(ast.parse(code))] == [fault]


def test_no_message_is_left_unused():
    nodes = (node for tree in trees().values() for node in ast.walk(tree))
    named = {node.value for node in nodes if isinstance(node, ast.Constant)}
    by_table = re.compile(
        rf"({'|'.join(LABELS)}|gm\.verdict)\."
        rf"|({'|'.join(RULESETS)})\.(title|first_step|chart|period|starter\.|scene\.|step\.|topic\.)"
    )
    keys = {key.removesuffix(FOR_CONSOLE) for key in texts("en")}
    assert sorted(key for key in keys - named if not by_table.match(key)) == []


@pytest.mark.parametrize("name", GAMES)
def test_all_that_a_gm_can_overrule_has_a_name(name):
    stops = (stop for seed in "ab" for stop in stepped(name, seed)[0])
    asks = [ask for stop in stops for taken in stop.progress.taken for ask in taken.question.asks]
    labels = {GAMES[name].topic_label(ask.topic) for ask in asks if not isinstance(ask, Roll)}
    assert {label.key.rpartition(".")[0] for label in labels} == {f"{name}.topic"}


def test_each_sentence_of_format_1_has_a_message_with_its_facts():
    for key, pattern in SENTENCES.items():
        assert key in texts("en")
        assert facts_used(key) == set(re.compile(pattern).groupindex), key


def test_a_message_is_stored_with_its_facts_and_said_where_it_is_read(tmp_path):
    why = Message("reason.refused.too_soon", said="593 30 sec")
    paused = Message("need.paused", why=why, campaign="冬", path=tmp_path)
    assert Message.from_json(paused.as_json()) == paused
    assert Audience("en").say(paused) == (
        "the board keeps saying that it is too soon; raise post_interval (593 30 sec); "
        "to go on, `pbp gm 冬 resume`"
    )
    assert Audience("ja", console=True).say(paused) == (
        "投下の間隔が短すぎると掲示板に断られ続けています（593 30 sec）。"
        "「設定」の「投下の間隔」を長くしてください"
    )


@pytest.mark.parametrize(
    ("post", "expected"),
    [(7, "레스 7은 "), (12, "레스 12는 "), (30, "레스 30은 "), (5, "레스 5는 ")],
)
def test_a_korean_particle_follows_the_sound_of_a_number(post, expected):
    assert Audience("ko").say("gm.call_is_unclear", post=post).startswith(expected)
