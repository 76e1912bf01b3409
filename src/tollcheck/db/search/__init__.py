"""Search by words, which the database's own full-text index finds, and for literal text."""
