"""Fetches and obeys robots.txt."""
