"""What the kernels share: machine code, its cache, raw memory and stopping."""
