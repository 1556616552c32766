"""All that a client receives, built up from what its seat may know. A viewer of None spectates."""
