"""The HTTP API and the public site. Nothing here writes to the catalog or sends a request."""
