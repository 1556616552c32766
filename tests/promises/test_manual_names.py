"""The names, arguments and flags that each release's manual shows, and today's, still exist."""

import importlib
import inspect
import re
import shlex

import pytest

import turnfold_ai
import turnfold_engine
from tests.promises.releases import RELEASES
from tests.support.manual import commands_in, pages_in
from tests.support.processes import ROOT
from turnfold_cli.environment import PREVIOUS, WEBHOOK_SECRET
from turnfold_cli.main import TURNFOLD
from turnfold_client import AsyncClient, Client
from turnfold_service.settings import SECRET_VARIABLES

# What a manual showed and is gone. CHANGELOG.md gives the upgrade step for each.
GONE = {"fit-oregon", "fit-cinque-terre"}
# These flags belong to a bench or to other programs, and only a snippet reads the variable.
NOT_OURS = {"--faults", "--strict", "--nthreads", "--nworkers", "TURNFOLD_URL"}
FOR_AUTHORS = ("adding-a-game", "ai", "components", "simultaneous-moves")

every_manual = pytest.mark.parametrize(
    "manual", [*(r / "manual" for r in RELEASES), ROOT], ids=[*(r.name for r in RELEASES), "today"]
)


def text_of(manual, *names):
    """Return the text of the named pages, or of every page that is written for users."""
    pages = [page for page in pages_in(manual) if not page.stem.startswith(("CHANGE", "CONTRIB"))]
    return "".join(page.read_text() for page in pages if page.stem in names or not names)


def code_in_tables(text):
    """Return each piece of code in the first column of a table."""
    return re.findall(r"`([^`]+)`", " ".join(re.findall(r"^\| (.*?) \|", text, re.M)))


def words_in(*patterns):
    files = (file for pattern in patterns for file in ROOT.glob(pattern))
    return set(re.findall(r"[\w-]+", " ".join(file.read_text() for file in files)))


def test_the_changelog_names_what_is_gone():
    assert words_in("CHANGELOG.md") >= GONE


@every_manual
def test_the_commands_flags_and_variables_exist(manual):
    text, commands = text_of(manual), TURNFOLD.commands
    flags = [flag for command in commands.values() for flag in command.params]
    known = {name for flag in flags for name in (*flag.opts, flag.envvar)} | {"--help", *commands}
    known |= set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M))
    known |= {name for name in words_in("clients/cli/**/*.py") if name.startswith("TURNFOLD_")}
    secrets = *SECRET_VARIABLES.values(), WEBHOOK_SECRET
    known |= {*secrets, *(name + PREVIOUS for name in secrets)}
    inline = " ".join(re.findall(r"(?<!`)`([^`\n]+)`", text))
    shown = re.findall(r"(?:^|`)(?:turnfold|make|.* -m bench) ([a-z][\w-]*)", text, re.M)
    shown += re.findall(r"--[a-z][\w-]*", inline) + re.findall(r"TURNFOLD_\w+", text)

    assert set(shown) - known - NOT_OURS - GONE == set()
    for command in (command for page in pages_in(manual) for command in commands_in(page)):
        program, *words = shlex.split(command.partition(">")[0].replace("HOST:PORT", "host:1"))
        assert program == "uv" or TURNFOLD.parse(words).params


@every_manual
@pytest.mark.parametrize("client", [Client, AsyncClient])
def test_the_python_clients_calls_take_the_arguments_shown(manual, client):
    pieces = code_in_tables(text_of(manual, "python-client"))
    calls = [call for piece in pieces if (call := re.fullmatch(r"(Client|[a-z_]+)\((.*)\)", piece))]

    for name, arguments in (call.groups() for call in calls if call[2] != "..."):
        shown = inspect.signature(eval(f"lambda {arguments}: 0", {"MATCH_STATUS_UNSPECIFIED": 0}))
        method = client.__init__ if name == "Client" else getattr(client, name)
        _, *today = inspect.signature(method).parameters.values()
        for place, argument in enumerate(shown.parameters.values()):
            is_named = argument.kind is argument.KEYWORD_ONLY
            (found,) = [
                p for p in (today if is_named else [today[place]]) if p.name == argument.name
            ]
            assert argument.default in (argument.empty, found.default), (name, argument)
    assert len(calls) > 15


@every_manual
def test_the_names_that_an_author_imports_and_overrides_exist(manual):
    listed = re.findall(
        r"^\| `(turnfold_[\w.]+)` \| (.*) \|$", text_of(manual, "compatibility"), re.M
    )
    public = [getattr(p, name) for p in (turnfold_engine, turnfold_ai) for name in p.__all__]
    text = text_of(manual, *FOR_AUTHORS)
    calls = re.findall(r"(\w+)\((.*?)\)", " ".join(code_in_tables(text)))

    for package, names in listed:
        assert set(re.findall(r"\w+", names)) <= set(importlib.import_module(package).__all__)
    for name, arguments in calls:
        method = next(getattr(kind, name) for kind in public if hasattr(kind, name))
        assert list(inspect.signature(method).parameters)[1:] == re.findall(r"\w+", arguments), name
    assert len(calls) > 10


@every_manual
@pytest.mark.parametrize(
    ("page", "source"),
    [
        ("typescript-client", "clients/typescript/src/client.ts"),
        ("adding-a-board", "clients/web/src/board/*.ts*"),
    ],
)
def test_the_typescript_names_exist(manual, page, source):
    shown = re.findall(r"\b[a-zA-Z][a-z]\w*", " ".join(code_in_tables(text_of(manual, page))))

    assert set(shown) - words_in(source) == set()
