"""The one way out to sellers' servers: checked addresses, one request, and the reading of its 402."""
