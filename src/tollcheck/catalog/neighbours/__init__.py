"""Runs the rules across listings: it remembers who had what first, and marks the rows."""
