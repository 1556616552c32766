"""`turnfold dev`: one match in memory, whose rules are read again at each save."""
