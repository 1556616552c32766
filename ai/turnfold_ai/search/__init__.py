"""Monte Carlo tree search: ISMCTS for hidden information, and MCTS-Solver for games without."""
