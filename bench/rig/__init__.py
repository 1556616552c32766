"""Real Redis set-ups and Turnfold processes, for the fault run and for tests."""
