"""Runs the YARA rules of cisco-ai-mcp-scanner on the lines of standard input, each a JSON array of texts.

It compiles the rule files as the scanner's offline analyser does, but does not import the scanner, whose other
analysers load network clients. It prints whether each line was flagged, and the CPU time that the matching took.
"""

import json
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    import yara

    paths = Path(sys.argv[1], "mcpscanner", "data", "yara_rules").glob("*.yar*")
    rules = yara.compile(sources={path.name: path.read_text(encoding="utf-8") for path in paths})
    cases = [[text.encode(errors="replace") for text in json.loads(line)] for line in sys.stdin]
    started = time.process_time()
    flags = [any(rules.match(data=text) for text in case) for case in cases]
    json.dump([flags, time.process_time() - started], sys.stdout)
