"""Reads an endpoint's own 402: one guarded way out, robots.txt, and the pace that strangers' servers are promised."""
