"""`prunus csp`."""
