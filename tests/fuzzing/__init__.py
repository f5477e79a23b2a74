"""Generators and targets for long runs. `make fuzz` does those, and the tests do short ones."""
