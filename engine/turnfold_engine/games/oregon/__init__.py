"""Oregon, by Åse and Henrik Berg. The rules are in docs/games/oregon.md."""
