"""Reads the text of a flag or a variable. A parser rejects it with a ValueError that says why."""

import re
from collections.abc import Callable

Parser = Callable[[str], object]

YES, NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
ORIGIN = re.compile(r"\*|https?://[a-z0-9.:\[\]_-]+")


def number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.strip().isdecimal() and least <= int(text) <= most):
            raise ValueError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return parse


def yes_or_no(text: str) -> bool:
    if text.lower() not in YES + NO:
        raise ValueError(f"{text!r} is neither yes nor no")
    return text.lower() in YES


def word(text: str) -> str:
    return text.replace("\ufeff", "").strip().lower()


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if word(text) not in choices:
            raise ValueError(f"{text!r} is not one of {', '.join(choices)}")
        return word(text)

    return parse


def names(text: str) -> list[str]:
    listed = [" ".join(part.lower().split()) for part in text.split(",") if part.strip()]
    if not listed:
        raise ValueError("give a name, or several with commas between")
    return list(dict.fromkeys(listed))


def named_values(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(name.strip() and equals for name, equals, _ in pairs):
        raise ValueError(f"{text!r} is not NAME=VALUE, or several with commas between")
    return {name.strip(): value.strip() for name, _, value in pairs}


def token(text: str) -> str:
    if not (text.strip().isascii() and text.strip().isprintable()):
        raise ValueError("a token holds only printable ASCII characters")
    return text.strip()


def port_or_off(text: str) -> int | None:
    return None if text.strip().lower() == "off" else number(0, 65535)(text)


def host(text: str) -> str:
    """An IPv6 address may stand in brackets."""
    return text.strip().strip("[]")


def address(text: str) -> str:
    name, _, port = text.strip().lower().rstrip("/").removeprefix("http://").rpartition(":")
    if not name or "/" in name or not (port.isdecimal() and 0 < int(port) < 65536):
        raise ValueError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:50051")
    return f"{name}:{port}"


def origins(text: str) -> list[str]:
    listed = [part.rstrip("/") for part in text.lower().replace(",", " ").split()]
    for origin in listed:
        if not ORIGIN.fullmatch(origin):
            raise ValueError(f"{origin!r} is not * or an origin, such as https://example.com")
    return listed
