"""Compares two descriptions from python_names.py, and finds what would break a caller."""

from typing import NamedTuple

POSITIONAL = ("positional_only", "positional_or_keyword")
NAMED = ("keyword_only", "positional_or_keyword")
VARIADIC = ("var_positional", "var_keyword")


class Parameter(NamedTuple):
    name: str
    kind: str
    default: str | None = None


def breaks(name, released, today):
    if today is None:
        yield f"{name} is gone"
        return
    if today["kind"] != released["kind"]:
        yield f"{name} changed from {released['kind']} to {today['kind']}"
        return
    if "value" in released and today.get("value") != released["value"]:
        yield f"{name} is no longer {released['value']}"
    if "parameters" in released:
        yield from _parameter_breaks(name, _parsed(released), _parsed(today))
    if "result" in released:
        yield from breaks(f"{name}()", released["result"], today.get("result"))
    if "members" in released:
        yield from _class_breaks(name, released, today)


def _class_breaks(name, released, today):
    for member, description in released["members"].items():
        yield from breaks(f"{name}.{member}", description, today["members"].get(member))
    for base in set(released["bases"]) - set(today["bases"]):
        yield f"{name} no longer derives from {base}"
    for field in set(released["fields"]) - set(today["fields"]):
        yield f"{name}.{field} is no longer a dataclass field"
    for member in set(today["abstract"]) - set(released["abstract"]):
        yield f"{name}.{member} is newly abstract"


def _parameter_breaks(name, released, today):
    unmatched = list(today)
    for position, old in enumerate(released):
        new = _successor(old, position, today)
        if new is None:
            yield f"{name} no longer takes {old.name} as it did"
            continue
        unmatched.remove(new)
        if old.default not in (None, new.default):
            yield f"{name} no longer defaults {old.name} to {old.default}"
    for new in unmatched:
        if new.default is None and new.kind not in VARIADIC:
            yield f"{name} newly requires {new.name}"


def _successor(old, position, today):
    """The parameter that receives the old one's argument, however a caller passed it."""
    for new_position, new in enumerate(today):
        fits_by_position = new.kind in POSITIONAL and new_position == position
        fits_by_name = new.kind in NAMED and new.name == old.name
        fits = {
            "positional_only": fits_by_position,
            "keyword_only": fits_by_name,
            "positional_or_keyword": fits_by_position and fits_by_name,
        }
        if fits.get(old.kind, new.kind == old.kind):
            return new
    return None


def _parsed(description):
    return [Parameter(*text.split(" ", 2)) for text in description["parameters"]]
