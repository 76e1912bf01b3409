"""The guard with a key of its own, as `tollcheck pay` and `tollcheck mcp --pay` use it."""
