"""A real Redis as a child process, for those who bring none."""
