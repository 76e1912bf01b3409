"""The commands that use the catalog."""
