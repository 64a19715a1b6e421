"""Compiled loops. They allocate nothing, and run without Python's lock."""
