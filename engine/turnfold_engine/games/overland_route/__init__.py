"""The Overland Route, by George Jaros. The rules are in docs/games/overland-route.md."""
