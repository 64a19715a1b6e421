"""The immutable network, its derivatives and the compiled kernels."""
