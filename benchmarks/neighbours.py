"""Cost of the rules across listings: python -m benchmarks.neighbours [sqlite] [postgresql] [SIZE]"""

import hashlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import func, select

from benchmarks.measuring import grow_catalog, print_table
from benchmarks.stores import DATABASES, database
from tests.support.listings import listing, option
from tollcheck.catalog.sync import pipeline, writer
from tollcheck.db.store import Store, open_store
from tollcheck.db.tables import listings

SIZE = 100_000
_SHARE_OF_ONE_SELLER = 0.15


def clocks() -> tuple[float, float]:
    """Seconds, and CPU seconds of this process and its ended workers. A PostgreSQL server's are not among them."""
    workers = os.times()
    return time.perf_counter(), time.process_time() + workers.children_user + workers.children_system


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = self.cpu_seconds = 0.0

    def timing(self, function):
        def timed(*arguments):
            started = clocks()
            outcome = function(*arguments)
            ended = clocks()
            self.seconds += ended[0] - started[0]
            self.cpu_seconds += ended[1] - started[1]
            return outcome

        return timed


def timed_sync(store: Store, source: Path) -> tuple[Stopwatch, Stopwatch]:
    """The whole sync, and the part of it that these rules take, less the workers' reading of each listing's traits."""
    whole, rules = Stopwatch(), Stopwatch()
    with (
        patch.object(pipeline, "mark_neighbours", rules.timing(pipeline.mark_neighbours)),
        patch.object(writer, "marks_on_arrival", rules.timing(writer.marks_on_arrival)),
    ):
        whole.timing(pipeline.sync_sources)(store, [str(source)])
    return whole, rules


def with_one_bulk_seller(size: int, folder: Path) -> Path:
    source = folder / "with-bulk.jsonl"
    with grow_catalog(size, folder / "grown.jsonl").open() as lines, source.open("w") as out:
        for number, line in enumerate(lines):
            if number < size * _SHARE_OF_ONE_SELLER:
                stamped = {"resource": f"https://farm.example/v1/{number}", "description": f"Premium record {number}."}
                line = json.dumps(json.loads(line) | stamped) + "\n"
            out.write(line)
    return source


def crowd(sellers: int, source: Path) -> Path:
    """The worst case for comparing pairs: one name, one description, and look-alike domains and wallets."""
    with source.open("w") as out:
        for number in range(sellers):
            wallet = f"0xaaaa{hashlib.sha256(str(number).encode()).hexdigest()[:32]}aaaa"
            text = "Hourly weather forecasts for any city, with rain and wind."
            item = listing(
                option(payTo=wallet), resource=f"https://sky{number}.example/", serviceName="Sky", description=text
            )
            print(json.dumps(item), file=out)
    return source


@contextmanager
def empty_store(kind: str) -> Iterator[tuple[Store, Path]]:
    with tempfile.TemporaryDirectory() as folder, database(kind, Path(folder)) as url, open_store(url) as store:
        yield store, Path(folder)


def measure(kind: str, size: int) -> list[list[str]]:
    def row(case: str, whole: Stopwatch, rules: Stopwatch, store: Store, rule: str) -> list[str]:
        added = (
            f"{part / (total - part):.0%}"
            for part, total in [(rules.seconds, whole.seconds), (rules.cpu_seconds, whole.cpu_seconds)]
        )
        with store.read() as connection:
            marked = connection.scalar(select(func.count()).where(listings.c.marks.contains(rule)))
        return [
            kind,
            case,
            f"{whole.seconds:.1f}",
            f"{rules.seconds:.1f}",
            f"{rules.cpu_seconds:.1f}",
            *added,
            f"{marked:,} {rule}",
        ]

    with empty_store(kind) as (store, folder):
        source = with_one_bulk_seller(size, folder)
        rows = [row(f"first sync of {size:,}", *timed_sync(store, source), store, "bulk-listing")]
    for sellers in (size // 100, size // 10):
        with empty_store(kind) as (store, folder):
            timed_sync(store, crowd(sellers // 2, folder / "crowd.jsonl"))
            costs = timed_sync(store, crowd(sellers, folder / "crowd.jsonl"))
            rows.append(row(f"{sellers:,} alike sellers, half of them new", *costs, store, "imitates-seller"))
    return rows


def main(arguments: list[str]) -> None:
    size = next((int(one) for one in arguments if one not in DATABASES), SIZE)
    header = [
        "Database",
        "Sync",
        "Seconds",
        "Rules' seconds",
        "Rules' CPU seconds",
        "Time added",
        "CPU added",
        "Marked",
    ]
    for kind in [one for one in arguments if one in DATABASES] or DATABASES:
        print_table(header, measure(kind, size))


if __name__ == "__main__":
    main(sys.argv[1:])
