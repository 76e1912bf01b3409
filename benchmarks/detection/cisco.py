"""Runs the YARA rules of cisco-ai-mcp-scanner on a JSON array of texts, and prints an array of booleans.

This file is run by the Python of that scanner's own environment. It compiles the rule files as the scanner's offline
analyser does, but does not import the scanner, whose other analysers load network clients.
"""

import json
import sys
from importlib.metadata import distribution
from pathlib import Path

import yara

if __name__ == "__main__":
    folder = Path(str(distribution("cisco-ai-mcp-scanner").locate_file("mcpscanner/data/yara_rules")))
    rules = yara.compile(sources={path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.yar*")})
    json.dump([bool(rules.match(data=text)) for text in json.load(sys.stdin)], sys.stdout)
