"""An MCP server over the catalog and the check."""
