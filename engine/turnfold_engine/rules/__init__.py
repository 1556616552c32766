"""What a game is made of, and how games are found. A game imports nothing else of Turnfold's."""
