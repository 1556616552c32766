"""One file for each command, which declares its flags.

`--help` imports every one of them, so each imports what it works with only when it runs.
"""
