"""Other tools' models, in and out."""
