"""Describes the command line as flags.json, and finds where today's breaks an earlier one."""

import json
import os
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import click

from turnfold_cli.main import TURNFOLD

REJECTED = object()
BEYOND_ANY_BOUND = 2**70
TEXTS = ("", " Open ", "playing", "finished", "A=1, b=2", "HTTP://Example.com:80/", "*", "é")
NOT_QUITE_NUMBERS = (" 1 ", "-1", "1.5", "Off", "")
YES_AND_NO = ("1", "true", "YES", "on", "0", "false", "no", "Off", "maybe")
# Every positional takes this word.
FILLER = "1"


def write_flags(folder):
    """Writes today's commands as a release's promise."""
    (folder / "flags.json").write_text(as_text(describe(TURNFOLD)), encoding="utf-8")


def describe(program):
    described = {}
    for name, command in program.commands.items():
        probe = Probe(program, name)
        flags = {flag.opts[-1]: probe.describe_flag(flag) for flag in _flags(command)}
        positionals = [probe.describe_positional(p) for p in _positionals(command)]
        described[name] = {"positionals": positionals, "flags": flags}
    return described


def as_text(described):
    """One line for each flag, so that a diff between releases reads well."""
    line = partial(json.dumps, ensure_ascii=False)

    def block(name, command):
        positionals = ",".join(f"\n    {line(p)}" for p in command["positionals"])
        flags = ",".join(f"\n    {line(n)}: {line(flag)}" for n, flag in command["flags"].items())
        return f'{line(name)}: {{\n  "positionals": [{positionals}],\n  "flags": {{{flags}}}}}'

    return "{\n" + ",\n".join(block(*pair) for pair in described.items()) + "\n}\n"


def samples(read, texts=TEXTS):
    """What `read` accepts and rejects. For a number, that is at and just past its bounds."""
    if type(read("1")) is int:
        least, most = (1 if read("0") is REJECTED else 0), _largest_accepted(read)
        texts = [*map(str, (least - 1, least, most, most + 1)), *NOT_QUITE_NUMBERS]
    values = {text: read(text) for text in texts}
    return {
        "accepts": {text: value for text, value in values.items() if value is not REJECTED},
        "rejects": [text for text, value in values.items() if value is REJECTED],
    }


def plain(value):
    return value if value is REJECTED else json.loads(json.dumps(value, default=str))


def plain_default(value):
    """Every way of saying "nothing" is the same default."""
    return None if plain(value) in ("", [], {}) else plain(value)


def broken_promises(promised, program=TURNFOLD):
    for name, was in promised.items():
        if name not in program.commands:
            yield f"{name} is gone"
            continue
        probe = Probe(program, name)
        faults = list(probe.arity_faults(was["positionals"])) or probe.value_faults(was)
        yield from (f"{name}: {fault}" for fault in faults)


class Probe:
    """Learns what a command takes by parsing real command lines."""

    def __init__(self, program, name):
        self._program, self._name = program, name
        self._flags = _flags(program.commands[name])
        self._positionals = _positionals(program.commands[name])
        self._required = [FILLER for p in self._positionals if p.required]

    def describe_flag(self, flag):
        if flag.is_flag:
            tried = samples(partial(self._from_variable, flag, flag.envvar), YES_AND_NO)
        else:
            tried = samples(partial(self._from_flag, flag, flag.opts[-1]))
        return self._facts(flag) | tried

    def describe_positional(self, positional):
        facts = {"name": positional.metavar.strip("[.]"), **_arity(positional)}
        return facts | samples(partial(self._from_positional, positional))

    def arity_faults(self, promised):
        for flag in self._flags:
            if flag.required:
                yield f"{flag.opts[-1]} is now required"
        for was in promised[len(self._positionals) :]:
            yield f"{was['name']} is gone"
        for added in self._positionals[len(promised) :]:
            if added.required:
                yield f"{added.metavar} is now required"
        for was, positional in zip(promised, self._positionals, strict=False):
            now = _arity(positional)
            if now["required"] > was["required"]:
                yield f"{was['name']} is now required"
            if now["repeats"] < was["repeats"]:
                yield f"{was['name']} no longer repeats"

    def value_faults(self, promised):
        for was, positional in zip(promised["positionals"], self._positionals, strict=False):
            yield from _sample_faults(was["name"], was, partial(self._from_positional, positional))
        by_name = {name: flag for flag in self._flags for name in flag.opts}
        for was in promised["flags"].values():
            for name in was["names"]:
                if name in by_name:
                    yield from self._flag_faults(name, was, by_name[name])
                else:
                    yield f"{name} is gone"

    def _flag_faults(self, name, was, flag):
        now = self._facts(flag)
        for fact in ("default", "takes_value"):
            if now[fact] != was[fact]:
                yield f"{name}: {fact} was {was[fact]!r}, and is {now[fact]!r}"
        if was["takes_value"]:
            yield from _sample_faults(name, was, partial(self._from_flag, flag, name))
        elif self._parse(flag, [*self._required, name]) is not True:
            yield f"{name} no longer turns anything on"
        # A variable is stripped, and a blank one is not set, so those samples do not apply.
        unpadded = {
            "accepts": {t: value for t, value in was["accepts"].items() if t and t == t.strip()},
            "rejects": list(filter(None, was["rejects"])),
        }
        from_variable = partial(self._from_variable, flag, was["variable"])
        yield from _sample_faults(was["variable"], unpadded, from_variable)

    def _facts(self, flag):
        return {
            "names": flag.opts,
            "variable": flag.envvar,
            "takes_value": not flag.is_flag,
            "default": plain_default(self._parse(flag, self._required)),
        }

    def _from_flag(self, flag, name, text):
        return self._parse(flag, [*self._required, name, text])

    def _from_variable(self, flag, variable, text):
        return self._parse(flag, self._required, **{variable: text})

    def _from_positional(self, positional, text):
        index = self._positionals.index(positional)
        words = [*[FILLER] * index, text, *self._required[index + 1 :]]
        value = self._parse(positional, words)
        return value[0] if isinstance(value, list) else value

    def _parse(self, parameter, words, **variables):
        with mock.patch.object(os, "environ", variables):
            try:
                return plain(self._program.parse([self._name, *words]).params[parameter.name])
            except click.UsageError:
                return REJECTED


def _sample_faults(name, was, read):
    for text, value in was["accepts"].items():
        if (now := read(text)) is REJECTED:
            yield f"{name} no longer accepts {text!r}"
        elif now != value:
            yield f"{name} read {text!r} as {value!r}, and now as {now!r}"
    for text in was["rejects"]:
        now = read(text)
        # A wider range is an addition, if the number is taken as it stands.
        if now is not REJECTED and not (type(now) is int and str(now) == text):
            yield f"{name} rejected {text!r}, and now reads it as {now!r}"


def _largest_accepted(read):
    accepted, rejected = 1, BEYOND_ANY_BOUND
    while rejected - accepted > 1:
        middle = (accepted + rejected) // 2
        if read(str(middle)) is REJECTED:
            rejected = middle
        else:
            accepted = middle
    return accepted


def _arity(positional):
    return {"required": positional.required, "repeats": positional.nargs == -1}


def _flags(command):
    return [p for p in command.params if isinstance(p, click.Option)]


def _positionals(command):
    return [p for p in command.params if isinstance(p, click.Argument)]


if __name__ == "__main__":
    write_flags(Path(sys.argv[1]))
