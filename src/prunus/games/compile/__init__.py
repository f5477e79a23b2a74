"""The rules compiler: from a game's Python to machine code with the same meaning.

Compiled rules either do exactly what Python would, or stop with a fault. The search then replays
the line in Python, and raises the user's exception or carries on interpreted.
"""
