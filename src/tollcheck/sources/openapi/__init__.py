"""Reads an OpenAPI file as one item for each paid operation."""
