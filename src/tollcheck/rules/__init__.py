"""The rules. `registry.py` lists them all."""
