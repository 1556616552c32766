"""A match's log as a file: writing, reading, signing and auditing it."""
