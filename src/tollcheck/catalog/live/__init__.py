"""Which rows may be read live, and how a reading reaches a row."""
