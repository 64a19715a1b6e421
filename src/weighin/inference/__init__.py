"""Folds, conditional replacement, groups, p-values and intervals."""
