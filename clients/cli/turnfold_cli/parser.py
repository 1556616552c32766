"""Click's classes, changed where its habits differ from what the command line has promised."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click
from click.core import ParameterSource

from turnfold_common.parsers import Parser

HELP_FLAGS = ["-h", "--help"]
NEGATIVE_NUMBER = re.compile(r"-\d*\.?\d+")

Ignoring = Callable[[str], bool] | None


class Parsed(click.ParamType[Any]):
    """Hands text to a parser. A default is already a value."""

    name = "text"

    def __init__(self, parse: Parser) -> None:
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


class Flag(click.Option):
    """Each has a variable. Spaces around its value are dropped, and a blank one is not set."""

    def __init__(
        self,
        declarations: Sequence[str],
        variable: str = "",
        ignoring: Ignoring = None,
        **settings: Any,
    ) -> None:
        """`ignoring` is true of the values that the same variable has for another command."""
        super().__init__(declarations, **settings)
        self._ignoring = ignoring
        usual = "TURNFOLD_" + self.opts[-1].removeprefix("--").replace("-", "_").upper()
        self.envvar: str = variable or usual

    def value_from_envvar(self, ctx: click.Context) -> str | None:
        value = os.environ.get(self.envvar, "").strip()
        return None if not value or (self._ignoring and self._ignoring(value)) else value

    def get_error_hint(self, ctx: click.Context | None) -> str:
        if ctx and ctx.get_parameter_source(self.name) is ParameterSource.ENVIRONMENT:
            return self.envvar
        return self.opts[-1]


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, self._unambiguous(ctx, args))

    def _unambiguous(self, ctx: click.Context, words: Sequence[str]) -> list[str]:
        """The flags, each with its value, then `--` and the positional words.

        Click would take --json as the folder in `--data --json`, and =FILE as the file in
        `-o=FILE`.
        """
        takes_value = {
            name: not flag.is_flag
            for flag in self.params
            if isinstance(flag, Flag)
            for name in flag.opts
        }
        flags, positionals, rest = [], [], iter(words)
        for word in rest:
            name, equals, value = word.partition("=")
            if word in HELP_FLAGS:
                return [word]
            if word == "--":
                positionals += list(rest)
            elif not _is_flag(word, takes_value):
                positionals.append(word)
            elif not takes_value.get(name):
                flags.append(word)
            elif equals:
                flags += [name, value]
            elif (following := next(rest, None)) is None or _is_flag(following, takes_value):
                ctx.fail(f"{name} needs a value")
            else:
                flags += [name, following]
        return [*flags, "--", *positionals]


def _is_flag(word: str, known: Mapping[str, bool]) -> bool:
    if word.partition("=")[0] in known or word[:2] in known:
        return True
    is_text = word == "-" or " " in word or NEGATIVE_NUMBER.fullmatch(word)
    return word.startswith("-") and not is_text


class Program(click.Group):
    """The commands, under the headings of the top help."""

    def __init__(
        self, name: str, summary: str, sections: Mapping[str, Sequence[click.Command]]
    ) -> None:
        super().__init__(
            name,
            [command for commands in sections.values() for command in commands],
            help=summary,
            epilog=f"For a command's flags: {name} COMMAND --help",
            options_metavar="",
            subcommand_metavar="COMMAND ...",
        )
        self._sections = sections

    def parse(self, words: Sequence[str]) -> click.Context:
        """The chosen command with its values, not yet run. Help ends in Click's `Exit`."""
        top = click.Context(self, info_name=self.name, help_option_names=HELP_FLAGS)
        if not words or words[0] in HELP_FLAGS:
            click.echo(top.get_help())
            top.exit(0 if words else 2)
        if (command := self.commands.get(words[0].lower())) is None:
            raise click.NoSuchCommand(words[0], possibilities=self.commands, ctx=top)
        return command.make_context(command.name, list(words[1:]), parent=top)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The program has no flag of its own, so list only the commands."""
        width = max(map(len, self.commands))
        for heading, commands in self._sections.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{c.name:<{width}}", c.get_short_help_str(limit=80)) for c in commands]
                )
