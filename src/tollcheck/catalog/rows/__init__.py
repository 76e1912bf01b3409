"""One stored listing: what it is made from, its answer and its history."""
