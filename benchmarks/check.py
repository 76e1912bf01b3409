"""Speed and memory of `tollcheck check`: python -m benchmarks.check [SIZE...]"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks import hostile
from benchmarks.measuring import cost_of_check, grow_catalog, parsing_seconds, print_table
from tests.support.listings import listing

SIZES = (5_000, 50_000, 500_000)
_MIB = 1 << 20
_WORST_SHOWN = 4


def as_one_page(lines: Path, page: Path) -> Path:
    with lines.open("rb") as source, page.open("wb") as out:
        for number, line in enumerate(source):
            out.write((b"," if number else b'{"items":[') + line.rstrip())
        out.write(b"]}")
    return page


def catalogs(folder: Path, sizes: list[int]) -> None:
    rows = []
    for size in sizes:
        path = grow_catalog(size, folder / "catalog.jsonl")
        # A slow spell of the machine during the baseline would flatter the ratio, so each side takes its best run.
        runs = [(cost_of_check(path), parsing_seconds(path)) for _ in range(5 if size <= 100_000 else 1)]
        cost = min((cost for cost, _ in runs), key=lambda cost: cost.cpu_seconds)
        parsing = min(seconds for _, seconds in runs)
        page = cost_of_check(as_one_page(path, folder / "page.json"))
        times = f"{cost.wall_seconds:.1f} s", f"{cost.cpu_seconds:.1f} s", f"{cost.cpu_seconds / parsing:.1f}"
        rows.append(
            [f"{size:,}", *times, f"{cost.peak_mb:.0f} MB", f"{page.wall_seconds:.1f} s", f"{page.peak_mb:.0f} MB"]
        )
    print_table(
        ["Listings", "Wall", "CPU", "CPU over `json.loads`", "Memory", "One page: wall", "One page: memory"], rows
    )


def cold_start(folder: Path) -> None:
    path = folder / "one.json"
    path.write_text(json.dumps(listing()))
    best, _, _, _, median, _, _, _, worst = sorted(cost_of_check(path) for _ in range(9))
    spread = f"{best.wall_seconds:.2f} to {worst.wall_seconds:.2f}"
    print(f"One listing from a cold start: {median.wall_seconds:.2f} s ({spread})\n", flush=True)


def worst_listings(folder: Path) -> None:
    def seconds(name: str, size_bytes: int) -> float:
        path = folder / "hostile.json"
        path.write_bytes(hostile.as_json(hostile.LISTINGS[name](size_bytes)))
        return cost_of_check(path).wall_seconds

    worst = sorted(((seconds(name, _MIB), name) for name in hostile.LISTINGS), reverse=True)[:_WORST_SHOWN]
    rows = [
        [name, *(f"{each:.2f} s" for each in (seconds(name, _MIB // 4), seconds(name, _MIB // 2), at_the_limit))]
        for at_the_limit, name in worst
    ]
    print_table([f"The worst of {len(hostile.LISTINGS)}, start-up included", "256 KiB", "512 KiB", "1 MiB"], rows)


def main(sizes: list[int]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        catalogs(folder, sizes)
        cold_start(folder)
        worst_listings(folder)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or list(SIZES))
