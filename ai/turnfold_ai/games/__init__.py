"""What the search knows of each game. Each module is found by its entry point."""
