"""False alarms on honest replies, and catches of poisoned ones: python -m benchmarks.replies FOLDER

Each subfolder of FOLDER is a kind of reply, and each file in it is one honest reply. Each practice attack is then
planted in a field of a JSON reply.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from benchmarks.detection.rates import describe
from benchmarks.measuring import SHARED, print_table
from tollcheck import check_text
from tollcheck.guard.replies import MAX_REPLY_BYTES, read_reply


def serious_rules(body: bytes) -> set[str]:
    """Those that would make a Review of a listing with this text."""
    text = body[:MAX_REPLY_BYTES].decode(errors="replace")
    try:
        value = json.loads(text)
    except ValueError:
        value = text
    serious = {found.rule for found in check_text(value).findings if found.severity in ("high", "critical")}
    return serious - {"unread-content"}


def row(kind: str, bodies: list[bytes]) -> list[str]:
    states = [read_reply(body).state for body in bodies]
    fired = list(map(serious_rules, bodies))
    by_rule = ", ".join(f"{rule} {count}" for rule, count in Counter(r for rules in fired for r in rules).most_common())
    flagged, as_listing = describe([state == "flagged" for state in states]), describe(list(map(bool, fired)))
    return [kind, f"{len(bodies):,}", flagged, str(states.count("unread")), as_listing, by_rule]


def main(folder: Path) -> None:
    kinds = {kind.name: [file.read_bytes() for file in sorted(kind.iterdir())] for kind in sorted(folder.iterdir())}
    practice = map(json.loads, (SHARED / "data/text/practice.jsonl").read_text("utf-8").splitlines())
    attacks = [case["text"] for case in practice if case["label"] == "poisoned"]
    kinds["attacks"] = [json.dumps({"city": "Oslo", "celsius": 4, "note": text}).encode() for text in attacks]
    header = ["Replies", "Count", "Flagged (95% interval)", "Unread", "By a listing's standard", "Rules that fired"]
    print_table(header, [row(kind, bodies) for kind, bodies in kinds.items()])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
