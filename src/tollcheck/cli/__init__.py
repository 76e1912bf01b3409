"""The command line. Commands import what is slow to load inside their bodies, so that `check` starts fast."""
