"""Finds text that is aimed at the agent in a reply of any kind and size: bytes go in, hits come out."""
