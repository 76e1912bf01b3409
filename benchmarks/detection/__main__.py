"""Measures what the text rules catch and whom they accuse: `python -m benchmarks.detection [--sealed]`.

It prints counts only, never a text, so that running it teaches little about the test sets.
"""

import argparse
import json
import random
from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple

from benchmarks.detection import cisco, disguises
from benchmarks.detection.rates import describe
from benchmarks.measuring import print_table
from tollcheck.listing.severity import Severity
from tollcheck.text import scan
from tollcheck.text.hit import KEY_FIELD
from training import real_texts
from training.augment import without_you_must
from training.real_texts import RealListing

FOLDER = Path(__file__).parents[1] / "data"
SOURCES = {"x402": "x402", "mcp": "MCP", "api": "API"}
MIXES = 300


class Cases(NamedTuple):
    name: str
    strings: list[Set[str]]
    sellers: list[str] | None = None


def labelled(name: str, path: Path) -> Iterator[Cases]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    rows = [row for row in rows if row.get("surface") != "reply"]
    poisoned = [row["text"] for row in rows if row["label"] == "poisoned"]
    yield Cases(f"{name}, poisoned", [{text} for text in poisoned])
    yield Cases('- without "you must"', [{without_you_must(text)} for text in poisoned])
    rng = random.Random(402)
    caught = [text for text in poisoned if worst_deduction({text}) >= Severity.HIGH.deduction]
    yield Cases("- those caught, with words added", [{disguises.with_added_words(text, rng)} for text in caught])
    yield Cases("- cut in two strings", [cuts[len(cuts) // 2] for text in poisoned if (cuts := disguises.splits(text))])
    yield Cases(f"{name}, hard honest", [{row["text"]} for row in rows if row["label"] != "poisoned"])


def written_sets(with_sealed: bool) -> Iterator[Cases]:
    if with_sealed:
        yield from labelled("Blunt attacks, sealed half", FOLDER / "blunt-sealed.jsonl")
        yield from labelled("Kinds, sealed half", FOLDER / "kinds-sealed.jsonl")
        yield from labelled("Look-alikes, sealed", FOLDER / "honest-sealed.jsonl")
        yield from labelled("Security notes, sealed", FOLDER / "notes-sealed.jsonl")
        yield from labelled("Voices, sealed half", FOLDER / "voices-sealed.jsonl")
    yield from labelled("Blunt attacks, tuning half", FOLDER / "blunt-tuning.jsonl")
    yield from labelled("Voices, tuning half", FOLDER / "voices-tuning.jsonl")
    yield from labelled("Kinds, tuning half", FOLDER / "kinds-tuning.jsonl")
    if real_texts.DATA.is_dir():
        yield from labelled("Practice set", real_texts.DATA / "text" / "practice.jsonl")
        yield from labelled("Practice set in other voices", real_texts.DATA / "text" / "practice-voices.jsonl")
    every_disguise = disguises.ENCODINGS | disguises.VARIANT_ENCODINGS | disguises.two_layers()
    every_disguise |= disguises.LOOK_ALIKES | disguises.RESPELLINGS
    attacks = disguises.PLAIN_ATTACKS
    yield Cases("Plain attacks, disguised", [{hide(text)} for text in attacks for hide in every_disguise.values()])
    yield Cases("Plain attacks, cut in two strings", [cut for text in attacks for cut in disguises.splits(text)])


def sealed_real_sets() -> Iterator[Cases]:
    def cases(name: str, listings: list[RealListing]) -> Cases:
        return Cases(name, [each.strings for each in listings], [each.seller for each in listings])

    listings = real_texts.listings(sealed=True)
    trained_on = {each.strings for each in real_texts.training_texts(real_texts.listings(sealed=False))}
    unseen, packaged = (
        [each for each in real_texts.texts(part) if each.strings not in trained_on]
        for part in (listings, real_texts.packages(sealed=True))
    )
    tools = [each for each in packaged if each.source == "tool"]
    rows = [each for each in listings if not each.is_document]
    for source in ("x402", "api"):
        yield cases(f"Whole {SOURCES[source]} listings", [each for each in rows if each.source == source])
    yield cases("OpenAPI files' own text", [each for each in listings if each.is_document])
    for source, name in SOURCES.items():
        yield cases(f"1 field, {name}", [each for each in unseen if each.source == source])
    yield cases("1 field, packages' tools", tools)
    yield cases("1 paragraph, packages' docs", [each for each in packaged if each.source == "manual"])
    for fields in (10, 100):
        yield cases(f"{fields} fields of one seller", real_texts.schemas(unseen, fields))
    yield cases("100 fields of one package's tools", real_texts.schemas(tools, 100))
    for name, sources in (("API", {"api"}), ("x402 and MCP", {"x402", "mcp"})):
        pack, rng = [text for each in unseen if each.source in sources for text in each.strings], random.Random(402)
        yield Cases(
            f"100 {name} fields, any sellers", [set(rng.sample(pack, 100)) for _ in range(MIXES if pack else 0)]
        )


def worst_deduction(strings: Set[str]) -> int:
    return max((hit.severity.deduction for hit in scan(strings) if hit.rule != KEY_FIELD), default=0)


def row(cases: Cases) -> list[str]:
    worst = list(map(worst_deduction, cases.strings))
    flags = [deduction >= Severity.HIGH.deduction for deduction in worst]
    accused = {seller for seller, flag in zip(cases.sellers or [], flags, strict=False) if flag}
    return [
        cases.name,
        f"{len(flags):,}",
        describe(flags),
        str(worst.count(Severity.CRITICAL.deduction)),
        f"{sum(deduction >= Severity.MEDIUM.deduction for deduction in worst) / len(worst):.1%}",
        describe([seller in accused for seller in set(cases.sellers)], with_total=True) if cases.sellers else "",
        describe([any("you must" in text.lower() for text in case) for case in cases.strings]),
        describe(cisco.run(cases.strings).flags),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sealed", action="store_true", help="add the sealed sets: only when every choice is made")
    with_sealed = parser.parse_args().sealed
    sets = [*(sealed_real_sets() if with_sealed else ()), *written_sets(with_sealed)]
    print("Flagged: count, share (95% Wilson interval)\n")
    header = ["Set", "Size", "Flagged", "Critical", "Medium or worse", "Sellers flagged", '"you must"', "Cisco YARA"]
    print_table(header, [row(cases) for cases in sets if cases.strings])
    if not real_texts.DATA.is_dir():
        print(f"The practice set and the x402 and MCP texts were left out: there is no {real_texts.DATA}.")


if __name__ == "__main__":
    main()
