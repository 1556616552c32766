"""Copies a running store into a file, and makes a store from such a file."""
