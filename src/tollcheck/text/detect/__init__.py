"""Judges plain text."""
