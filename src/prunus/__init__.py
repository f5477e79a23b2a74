"""Prunus: write ordinary Python, get native speed and an answer that says how sure it is."""

__version__ = "1.0.0"
