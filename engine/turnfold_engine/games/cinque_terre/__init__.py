"""Cinque Terre, by Chris Handy. The rules are in docs/games/cinque-terre.md."""
