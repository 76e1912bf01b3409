"""Rules that compare a listing with its live 402, or with its own past."""
