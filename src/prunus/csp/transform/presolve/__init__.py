"""Passes that rewrite the columns of a flat model before the search."""
