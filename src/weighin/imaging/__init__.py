"""Image cubes to tables and back."""
