"""Real Redis set-ups and Turnfold processes on loopback, for the fault run and for tests."""
