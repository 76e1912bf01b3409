"""One domain's visit, at the promised pace."""
