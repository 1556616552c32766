"""Monte Carlo tree search: one tree for games with secrets, and one for games without."""
