"""A seller's own check: its settings, what fails it, and the reading of a whole site."""
