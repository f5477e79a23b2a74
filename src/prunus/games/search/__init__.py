"""Driving the kernels from Python: memory, threads, deepening, proving and faults."""
