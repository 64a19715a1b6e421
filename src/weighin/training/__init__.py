"""Starts and trainers. Any start combines with any trainer."""
