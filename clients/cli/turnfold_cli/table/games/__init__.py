"""How each game is drawn. Each module is found by its entry point."""
