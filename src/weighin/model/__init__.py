"""Raw rows in, users' units out. All scaling lives here."""
