"""`prunus game`."""
