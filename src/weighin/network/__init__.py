"""The immutable network and its derivatives."""
