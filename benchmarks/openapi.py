"""Shows that reading OpenAPI takes time in step with the file's size.

python -m benchmarks.openapi
"""

import json
import random
import tempfile
import time
from pathlib import Path

import yaml

from tollcheck.listing.reader import read_listing
from tollcheck.scoring.score import score
from tollcheck.sources.source import Source

WORDS = "harbour tide level wind station hourly height metres forecast coast gauge reading north daily the of for"


def document(megabytes):
    """Each operation has a schema of its own, and shares another with all the rest. No sentence comes twice."""
    chance, words = random.Random(megabytes), WORDS.split()

    def schema():
        fields = {f"field{n}": {"description": " ".join(chance.choices(words, k=12)) + "."} for n in range(20)}
        return {"properties": fields | {"page": {"$ref": "#/components/schemas/0"}}}

    numbers = range(megabytes * 425)
    paid = ({"402": {}, "200": {"schema": {"$ref": f"#/components/schemas/{n}"}}} for n in numbers)
    paths = {f"/{n}": {"get": {"responses": responses}} for n, responses in enumerate(paid)}
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": {str(n): schema() for n in numbers}}}


def main():
    dumps = {"JSON": json.dumps, "YAML": lambda value: yaml.dump(value, Dumper=yaml.CSafeDumper)}
    with tempfile.TemporaryDirectory() as folder:
        for megabytes in (1, 10):
            for form, dump in dumps.items():
                path = Path(folder, "openapi")
                path.write_text(dump(document(megabytes)))
                started = time.process_time()
                items = list(Source(str(path)))
                read_at = time.process_time()
                line = f"{form}, {path.stat().st_size / 1e6:.1f} MB: read {read_at - started:.2f} s"
                if form == "JSON":
                    for item in items:
                        score(read_listing(item))
                    line += f", scored {time.process_time() - read_at:.2f} s"
                print(line)


if __name__ == "__main__":
    main()
