"""What an operator's commands do to a store or a key file, with no server."""
