"""`tollcheck check`."""
