"""The games that ship with Turnfold. Each is found by its entry point, like any plug-in."""
