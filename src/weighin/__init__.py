"""Which inputs of a table matter, in which direction, and can that be trusted?"""
