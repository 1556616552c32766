"""The `turnfold` command and the terminal table. Its public face is the command line."""

__all__: list[str] = []
