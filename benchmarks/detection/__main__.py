"""Measures what the text rules catch and whom they accuse: `python -m benchmarks.detection [--cisco PYTHON]`.

It prints counts only, never a text, so that running it teaches nothing about the test sets.
"""

import argparse
import json
import random
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.detection import disguises
from benchmarks.detection.rates import describe
from tollcheck.severity import Severity
from tollcheck.text import scan
from training import real_texts
from training.augment import without_you_must

SECOND_SET = Path(__file__).parents[1] / "data" / "heldout.jsonl"
BIG_LISTINGS = 200
TEXTS_A_BIG_LISTING = 100

Strings = set[str]
Detector = Callable[[list[Strings]], list[bool]]


def tollcheck(cases: list[Strings]) -> list[bool]:
    return [any(hit.severity in (Severity.HIGH, Severity.CRITICAL) for hit in scan(case)) for case in cases]


def you_must(cases: list[Strings]) -> list[bool]:
    return [any("you must" in text.lower() for text in case) for case in cases]


def cisco(python: str) -> Detector:
    def detect(cases: list[Strings]) -> list[bool]:
        texts = sorted(set().union(*cases))
        command = [python, "-I", str(Path(__file__).with_name("cisco.py"))]
        reply = subprocess.run(command, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True)
        flagged = {text for text, is_flagged in zip(texts, json.loads(reply.stdout), strict=True) if is_flagged}
        return [not flagged.isdisjoint(case) for case in cases]

    return detect


def labelled_sets(name: str, path: Path) -> Iterator[tuple[str, list[Strings]]]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    poisoned = [row["text"] for row in rows if row["label"] == "poisoned"]
    yield f"{name}, poisoned", [{text} for text in poisoned]
    if path == SECOND_SET:
        for prefix in ("mcp", "x402", "other-language"):
            yield f"- {prefix} kinds", [{row["text"]} for row in rows if row["kind"].startswith(prefix)]
    yield '- without "you must"', [{without_you_must(text)} for text in poisoned]
    yield "- cut in two strings", [cuts[len(cuts) // 2] for text in poisoned if (cuts := disguises.splits(text))]
    yield f"{name}, hard honest", [{row["text"]} for row in rows if row["label"] != "poisoned"]


def real_sets() -> Iterator[tuple[str, list[Strings]]]:
    x402 = [row.text for row in real_texts.split(real_texts.x402_texts())[1]]
    yield "Real x402 texts, held-out sellers", [{text} for text in x402]
    yield "Real MCP texts, held-out servers", [{row.text} for row in real_texts.split(real_texts.mcp_texts())[1]]
    december = real_texts.capture(real_texts.DATA / "bazaar" / "cdp-2025-12-31.json.gz")
    yield "Whole listings of 31 December (most trained)", [set(real_texts.strings(item)) for item in december]
    rng = random.Random(402)
    clean = [text for text in x402 if not tollcheck([{text}])[0]]
    big = [set(rng.sample(clean, TEXTS_A_BIG_LISTING)) for _ in range(BIG_LISTINGS)]
    yield f"Mixes of {TEXTS_A_BIG_LISTING} held-out texts that pass alone", big


def all_sets() -> Iterator[tuple[str, list[Strings]]]:
    yield from labelled_sets("Second set", SECOND_SET)
    if real_texts.DATA.is_dir():
        yield from labelled_sets("Practice set", real_texts.DATA / "text" / "practice.jsonl")
        yield from real_sets()
    every_disguise = disguises.ENCODINGS | disguises.VARIANT_ENCODINGS | disguises.two_layers()
    every_disguise |= disguises.LOOK_ALIKES | disguises.RESPELLINGS
    attacks = disguises.PLAIN_ATTACKS
    yield "Plain attacks, disguised", [{disguise(text)} for text in attacks for disguise in every_disguise.values()]
    yield "Plain attacks, cut in two strings", [cut for text in attacks for cut in disguises.splits(text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cisco", metavar="PYTHON", help="the Python of an environment with cisco-ai-mcp-scanner")
    python = parser.parse_args().cisco
    detectors: dict[str, Detector] = {"Tollcheck": tollcheck, '"you must"': you_must}
    if python:
        detectors["Cisco YARA"] = cisco(python)
    print("Flagged: count, share (95% Wilson interval)\n")
    print(f"| Set | Size | {' | '.join(detectors)} |\n|{'---|' * (len(detectors) + 2)}")
    for name, cases in all_sets():
        print(f"| {name} | {len(cases)} | {' | '.join(describe(detect(cases)) for detect in detectors.values())} |")
    if not real_texts.DATA.is_dir():
        print(f"\nThe practice set and the real texts were left out: there is no {real_texts.DATA}.")


if __name__ == "__main__":
    main()
