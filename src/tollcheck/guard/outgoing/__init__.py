"""Hosts and secrets: what is checked before a request leaves."""
