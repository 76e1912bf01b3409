"""`tollcheck gate --stdio`: the guard's steps as JSON lines, for a parent process.

docs/other-languages.md has the protocol.
"""
