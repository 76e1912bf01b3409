"""Exchanges between a buyer and a seller that went wrong in public bug reports, each with its right result."""

import json
from pathlib import Path


def exchange(name):
    return json.loads((Path(__file__).parent / "exchanges" / f"{name}.json").read_text("utf-8"))
