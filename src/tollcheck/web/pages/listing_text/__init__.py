"""Prepares a stranger's text for a page: what is marked, what is left out, and which way it runs."""
