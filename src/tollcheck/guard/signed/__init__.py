"""Holds a signed payload to the option that was judged. Each family of networks has a file."""
