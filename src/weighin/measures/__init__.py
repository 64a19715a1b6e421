"""Plain functions from a model and rows to scores."""
