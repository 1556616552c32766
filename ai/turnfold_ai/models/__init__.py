"""A trained model outside the search: what it knows of a game, and its file."""
