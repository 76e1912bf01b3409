"""From a string to plain words and sentences."""
