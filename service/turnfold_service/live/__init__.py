"""A match in motion: the one writer, the fan-out to its watchers, and its timeouts."""
