"""What an agent is given, and how one is found by its name."""
