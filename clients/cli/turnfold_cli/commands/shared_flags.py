"""The flags that several commands take."""

from pathlib import Path
from typing import NamedTuple

from turnfold_cli.flags import flag, flag_group, positional, switch, together
from turnfold_cli.targets import Service, Store
from turnfold_common import parsers
from turnfold_common.parsers import number


class Note(NamedTuple):
    """What the log of acts is to say of who ran a command, and why."""

    by: str
    reason: str


by_flag = flag("--by", "NAME", "your name, for the log of acts", default="")
note_flags = flag_group(
    "note", Note, by_flag, flag("--reason", "TEXT", "why, for the log of acts", default="")
)
archive_flag = flag(
    "--archive", "DIR|URL", "the store's archive (default: where its servers have it)", default=""
)
processes_flag = flag(
    "--processes", "N", "matches at once (default: one for each core)", number(1, 1024)
)
json_flag = switch("--json", "print the result as JSON", parameter="as_json")
data_flag = flag("--data", "DIR", "the data folder (default: turnfold in your user data)", Path)
key_flag = flag(
    "--key", "KEY", "trusted keys: hex with commas between, or a file (default: the data folder's)"
)
match_positional = positional("match_id", "MATCH", "the match's ID", parsers.word)
options_flag = flag("--options", "NAME=VALUE,...", "the game's own options", parsers.named_values)
components_flag = flag("--components", "FILE", "a TOML file of components, or a set's name")
signing_key_flag = flag(
    "--signing-key",
    "FILE",
    "an Ed25519 key in PEM (default: the data folder's, or with --redis none)",
    Path,
    parameter="signing_key_file",
)
pace_flag = flag(
    "--pace-ms",
    "N",
    "least time for an AI's decision against people; 0 answers as soon as it can",
    number(0, 2000),
    400,
)
tls_flags = together(
    switch("--tls", "connect with TLS, and trust the system's certificate authorities"),
    flag("--tls-ca", "FILE", "connect with TLS, and trust only these certificates", Path),
)
service_flags = flag_group(
    "service",
    Service,
    flag(
        "--server",
        "HOST:PORT",
        "the service (default: that of the data folder, started if need be)",
        parsers.address,
    ),
    data_flag,
    tls_flags,
)
store_flags = flag_group(
    "store",
    Store,
    flag("--redis", "URL", "a running Redis, in place of the data folder's"),
    data_flag,
)
