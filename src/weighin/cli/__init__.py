"""Parses options and calls `api/`."""

from weighin.cli.app import main

__all__ = ["main"]
