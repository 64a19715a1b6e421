"""Sections of a summary, one topic a file."""
