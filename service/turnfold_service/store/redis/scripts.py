"""A Lua script from store/lua/, and the name by which Redis knows it."""

import hashlib
from importlib.resources import files

FOLDER = files("turnfold_service") / "store" / "lua"


class Script:
    def __init__(self, name: str) -> None:
        self.source = (FOLDER / f"{name}.lua").read_text(encoding="utf-8")
        self.sha = hashlib.sha1(self.source.encode()).hexdigest()
