"""Builds a plug-in in one library with its own copy of the search.

Only the search runs that library. Matches are played, stored and audited by the plug-in's source.
"""
