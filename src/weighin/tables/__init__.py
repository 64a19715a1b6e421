"""From a file to a grid of cells to a table; built-in examples."""
