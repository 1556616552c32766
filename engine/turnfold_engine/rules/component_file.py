"""Reads a set of components from TOML, and holds it to its game's type."""

import re
import tomllib
from collections.abc import Iterable
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import msgspec

from turnfold_engine.rules.errors import BadComponents
from turnfold_engine.rules.text import is_control, normalise

# It must fit in one request, and in one line of a record.
MAX_FILE_BYTES = 48 * 1024
# tomllib takes time by the square of a dotted key's length.
MAX_LINE_LENGTH = 1_000
MAX_DEPTH = 8
KEY = re.compile(r"[a-z0-9_-]{1,40}")
# What web pages and word processors put in place of a space, and what they add unseen.
ODD_SPACE = re.compile(r"[^\S\t\n]")
UNSEEN = re.compile("[\u200b\ufeff]")
DOUBLE_QUOTES, SINGLE_QUOTES = '"\u201c\u201d\u201e', "'\u2018\u2019"
COMMENT_OR_TEXT = re.compile(
    rf"#.*|[{DOUBLE_QUOTES}](?P<basic>(?:\\.|[^\\\n{DOUBLE_QUOTES}])*)[{DOUBLE_QUOTES}]"
    rf"|[{SINGLE_QUOTES}](?P<literal>[^\n{SINGLE_QUOTES}]*)[{SINGLE_QUOTES}]"
)


def read_components(text: str, kind: Any) -> Any:
    if len(text) > MAX_FILE_BYTES:
        raise BadComponents(f"a file of components is at most {MAX_FILE_BYTES // 1024} KiB")
    lines = text.removeprefix("\ufeff").lower().splitlines()
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise BadComponents(f"line {number} has more than {MAX_LINE_LENGTH:,} characters")
    try:
        return checked(_parsed("\n".join(lines)), kind)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        shown = f": {lines[int(place[1]) - 1].strip()[:80]!r}" if place else ""
        raise BadComponents(f"not TOML: {error}{shown}") from None
    except RecursionError:
        raise BadComponents(f"lists and tables nest at most {MAX_DEPTH} deep") from None


def _parsed(text: str) -> dict[str, Any]:
    """A file that is TOML as it stands is not retyped, as its texts may hold curly quotes."""
    try:
        return tomllib.loads(text, parse_float=_whole_if_possible)
    except tomllib.TOMLDecodeError:
        retyped = COMMENT_OR_TEXT.sub(_straightened, ODD_SPACE.sub(" ", UNSEEN.sub("", text)))
        return tomllib.loads(retyped, parse_float=_whole_if_possible)


def _straightened(found: re.Match[str]) -> str:
    quote = {"basic": '"', "literal": "'"}.get(found.lastgroup or "")
    return f"{quote}{found[0][1:-1]}{quote}" if quote else found[0]


def _whole_if_possible(text: str) -> int | float:
    """A spreadsheet writes 14 as 14.0."""
    number = float(text)
    return int(number) if number.is_integer() else number


def checked(values: object, kind: Any) -> Any:
    """In the one form that a log gives back: texts tidied, and each table sorted by its keys."""
    plain = _plain(values, ())
    _check_type(plain, kind, ())
    return plain


def _plain(value: object, key: tuple[str, ...]) -> object:
    if len(key) > MAX_DEPTH:
        raise _error(key, f"lists and tables nest at most {MAX_DEPTH} deep")
    if isinstance(value, dict):
        for name in value:
            if not KEY.fullmatch(name):
                rule = f"a key is 1 to 40 of a-z, 0-9, - and _, not {name[:40]!r}"
                raise _error(key, rule)
        return {name: _plain(value[name], (*key, name)) for name in sorted(value)}
    if isinstance(value, list):
        return [_plain(item, (*key, name)) for name, item in _entries(value)]
    if isinstance(value, str):
        if any(map(is_control, text := normalise(value))):
            raise _error(key, "a text may not hold control characters")
        return text
    # The log's canonical JSON has no floats, and JavaScript no larger integers.
    if isinstance(value, float):
        raise _error(key, f"must be a whole number, not {value}")
    if not isinstance(value, int):
        raise _error(key, "must be a whole number, a text, true, false, a list or a table")
    if abs(value) >= 2**53:
        raise _error(key, "must be a whole number of at most 15 digits")
    return value


def _check_type(value: Any, kind: Any, key: tuple[str, ...]) -> None:
    """The parts first, since msgspec does not say under which key of a dict it failed."""
    if get_origin(kind) in (Required, NotRequired):
        (kind,) = get_args(kind)
    bare, *notes = get_args(kind) if get_origin(kind) is Annotated else (kind,)
    if is_typeddict(bare) and isinstance(value, dict):
        fields = get_type_hints(bare, include_extras=True)
        for name in sorted(value.keys() - fields.keys()):
            raise _error((*key, name), f"there is no such key; the keys are {', '.join(fields)}")
        for name in sorted(bare.__required_keys__ - value.keys()):
            raise _error((*key, name), "is missing")
        for name, item in value.items():
            _check_type(item, fields[name], (*key, name))
    elif get_origin(bare) in (dict, list) and isinstance(value, get_origin(bare)):
        for name, item in _entries(value):
            _check_type(item, get_args(bare)[-1], (*key, name))
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        wanted = next((note.description for note in notes if isinstance(note, msgspec.Meta)), None)
        if get_origin(bare) is Literal:
            wanted = f"one of {', '.join(map(repr, get_args(bare)))}"
        found = "" if isinstance(value, dict | list) else f", not {repr(value)[:40]}"
        raise _error(key, f"must be {wanted}{found}" if wanted else f"{error}".lower()) from None


def _entries(value: dict[str, Any] | list[Any]) -> Iterable[tuple[str, Any]]:
    """People count a list's entries from 1."""
    if isinstance(value, dict):
        return value.items()
    return ((str(number), item) for number, item in enumerate(value, 1))


def _error(key: tuple[str, ...], rule: str) -> BadComponents:
    return BadComponents(f"{'.'.join(key)}: {rule}" if key else rule)


def between(least: int, most: int) -> msgspec.Meta:
    return msgspec.Meta(ge=least, le=most, description=f"a whole number from {least} to {most}")


def entries(least: int, most: int, what: str) -> msgspec.Meta:
    count = least if least == most else f"{least} to {most}"
    return msgspec.Meta(min_length=least, max_length=most, description=f"a list of {count} {what}")
