"""Times a real `tollcheck probe` against the least that the politeness limits allow, on loopback servers.

python -m benchmarks.live [--reply-delay-ms MS]
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from tests.probe.operating import Operator, urls
from tests.support.tls_servers import ROBOTS, Internet, gaps, most_in_progress, reply, v2_402

PACE_SECONDS, HOSTS_AT_ONCE, ENDPOINTS_PER_HOST = 2, 4, 50
# Like the Bazaar: most hosts list one or two endpoints, and a few list more than a run may read.
HOST_SIZES = [80, 31, 17, 12, 9, 8, 6, 6, 5, 5, 4, 4, *[3] * 6, *[2] * 10, *[1] * 20]


def least_seconds(sizes):
    """Each endpoint follows another request to its host, robots.txt for the first, and so costs one wait."""
    waits = [min(size, ENDPOINTS_PER_HOST) for size in sizes]
    return PACE_SECONDS * max(*waits, sum(waits) / HOSTS_AT_ONCE)


def delayed(answer, seconds):
    def send(connection):
        time.sleep(seconds)
        connection.sendall(answer)

    return send


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reply-delay-ms", type=int, default=0, help="how long each server takes to answer")
    delay_seconds = parser.parse_args().reply_delay_ms / 1000
    sizes = random.Random(402).sample(HOST_SIZES, len(HOST_SIZES))
    answers = {ROBOTS: delayed(reply(404), delay_seconds), "*": delayed(v2_402(), delay_seconds)}
    with (
        tempfile.TemporaryDirectory() as folder,
        Internet(Path(folder)) as internet,
        Operator(f"sqlite:///{folder}/catalog.db", internet, Path(folder)) as operator,
    ):
        sites = [internet.site(answers) for _ in sizes]
        operator.sync(*(url for site, size in zip(sites, sizes, strict=True) for url in urls(site, size)))
        started = time.monotonic()
        print(operator.command("probe").out)
        seconds = time.monotonic() - started

    least = least_seconds(sizes)
    print(f"{len(sites)} hosts, {sum(len(site.requests) for site in sites)} requests")
    print(f"shortest gap at a host: {min(gap for site in sites for gap in gaps(site)):.3f} s")
    print(f"most hosts in progress: {most_in_progress(sites)}")
    print(f"the command took {seconds:.1f} s; the least possible is {least:.1f} s; ratio {seconds / least:.3f}")


if __name__ == "__main__":
    main()
