"""Replies: false alarms on held-out files, the practice set, and speed beside Cisco's rules.

python -m benchmarks.replies [--speed]
"""

import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from benchmarks.detection import cisco
from benchmarks.detection.rates import describe
from benchmarks.measuring import SHARED, print_table
from tollcheck import check_reply
from tollcheck.scoring.replies import ReplyReader
from training import real_replies

WRITTEN = {
    "Written, sealed": Path(__file__).parent / "data/voices-sealed.jsonl",
    "Practice": SHARED / "data/text/practice-voices.jsonl",
}
SMALL_REPLY_BYTES = 16 * 1024
CHUNK_BYTES = 16 * 1024
FIRST_CALL = (
    "import time, tollcheck; tollcheck.check_text(''); started = time.process_time();"
    "tollcheck.check_reply('The forecast is clear.'); print(time.process_time() - started)"
)


def print_rates(replies: list[real_replies.Reply]) -> None:
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for reply in replies:
        groups[f"Honest, held out: {reply.kind}"].append(reply.text)
    for name, path in WRITTEN.items():
        for case in map(json.loads, path.read_text("utf-8").splitlines() if path.exists() else ()):
            if case["surface"] == "reply":
                groups[f"{name}: {case['label']}"].append(case["text"])
    rows = []
    for name, texts in sorted(groups.items()):
        ours = [check_reply(text).decision != "safe" for text in texts]
        rows.append([name, describe(ours, with_total=True), describe(cisco.run([text] for text in texts).flags)])
    print_table(["Replies", "Flagged (95% interval)", "By Cisco's rules"], rows)


def cpu_seconds(chunks: Iterable[bytes]) -> float:
    started, reader = time.process_time(), ReplyReader()
    for chunk in chunks:
        reader.feed(chunk)
    reader.finish()
    return time.process_time() - started


def in_chunks(body: bytes) -> list[bytes]:
    return [body[start : start + CHUNK_BYTES] for start in range(0, len(body), CHUNK_BYTES)]


def as_events(prose: str) -> list[str]:
    head = {"id": "chatcmpl-8Zk2", "object": "chat.completion.chunk", "model": "small-1"}
    events = ({**head, "choices": [{"index": 0, "delta": {"content": f" {word}"}}]} for word in prose.split())
    return [f"data: {json.dumps(event)}\n\n" for event in events]


def print_speeds(replies: list[real_replies.Reply]) -> None:
    """Each text is timed the first time that this process sees it, so no cache flatters it."""

    def text_of(*kinds: str) -> str:
        return "\n".join(reply.text for reply in replies if reply.kind in kinds)[:8_000_000]

    mails = text_of("mails")
    bodies = {
        "JSON records": text_of("records"),
        "Prose: articles": text_of("articles"),
        "Prose: mails": mails[:5_000_000],
        "Prose: skill files and READMEs": text_of("skill files", "READMEs"),
        "Web pages": text_of("web pages"),
        "Server-sent events, a word each": "".join(as_events(mails[5_000_000:5_500_000])),
    }
    rows = []
    for name, text in bodies.items():
        body = text.encode()
        seconds = [cpu_seconds(in_chunks(body)), cisco.run([[text]]).cpu_seconds]
        rows.append([name, f"{len(body) / 1e6:.1f}", *(f"{len(body) / 1e6 / one:.1f}" for one in seconds)])
    rows.append(["Random bytes", "100", f"{100 / cpu_seconds(in_chunks(random.Random(402).randbytes(10**8))):.0f}", ""])
    print_table(["In chunks of 16 KiB", "MB", "MB a CPU second", "Cisco's rules"], rows)

    small = in_chunks(mails[5_500_000:7_500_000].encode())
    events = [event.encode() for event in as_events(mails[7_500_000:7_600_000])]
    first_call = float(subprocess.check_output([sys.executable, "-c", FIRST_CALL]))
    rows = [
        ["A reply of 16 KiB (median)", f"{1000 * median(cpu_seconds([body]) for body in small):.2f}"],
        ["One event of a token stream", f"{1000 * cpu_seconds(events) / len(events):.3f}"],
        ["The first call in a process", f"{1000 * first_call:.0f}"],
    ]
    print_table(["Small jobs", "CPU milliseconds"], rows)


if __name__ == "__main__":
    held_out = real_replies.replies("held_out")
    print_speeds(held_out)
    if "--speed" not in sys.argv:
        print_rates(held_out)
