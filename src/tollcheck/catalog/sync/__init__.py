"""Keeps the catalog in step with its sources, the rules and the clock."""
