"""The error for a bad file, port, key or setting."""


class SetupError(Exception):
    """Something that whoever runs Turnfold must put right. The message says what."""
