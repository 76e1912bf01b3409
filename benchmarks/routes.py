"""Every route's time, and the idle server's memory: python -m benchmarks.routes [sqlite] [postgresql] [SIZE]"""

import os
import sys

import httpx

from benchmarks.measuring import print_table
from benchmarks.search import cost_ms, resident_mb
from benchmarks.stores import BULK_SELLER, each_large_store, percentile, serving

_REQUESTS = 20
_PUBLIC = "/api/v1/public"


def paths(client: httpx.Client) -> dict[str, list[str]]:
    """Routes with a parameter get another value at each request."""
    rows = client.get(f"{_PUBLIC}/scan-catalog?surface=x402&offset=500&limit={_REQUESTS}").json()["rows"]
    values = [{"url": row["endpoint_url"], "wallet": row["pay_to"][0], **row} for row in rows]
    routes = [
        *("/", "/x402", "/sellers", "/sellers/{seller}", f"/sellers/{BULK_SELLER}/wallets", "/wallets/{wallet}"),
        *("/listings/{id}", "/badge/{id}.svg", "/changes", "/changes.atom?seller={seller}", "/docs/x402", "/docs/api"),
        *(f"{_PUBLIC}/{one}" for one in ("scan-catalog?surface=x402", "scan-catalog?surface=x402&limit=200")),
        *(f"{_PUBLIC}/{one}" for one in ("scan-catalog/{id}", "sellers", "sellers/{seller}", "wallets/{wallet}")),
        *(f"{_PUBLIC}/lookup?url={{url}}", "/discovery/resources", "/discovery/resources?limit=1000"),
        *("/discovery/search?query=weather", "/healthz", "/openapi.json", "/static/site.css", "/api/v1/check"),
    ]
    return {route: [route.format(**one) for one in values] for route in routes}


def main(arguments: list[str]) -> None:
    for kind, _ in each_large_store(arguments):
        rows = []
        with serving() as (client, server):
            size = client.get(f"{_PUBLIC}/scan-catalog").json()["summary"]["x402_endpoints_total"]
            idle_mb = resident_mb(server)
            for route, some in paths(client).items():
                cost_ms(client, server, some[0])
                wall, cpu = map(list, zip(*(cost_ms(client, server, path) for path in some), strict=True))
                figures = percentile(wall, 0.5), percentile(wall, 0.95), percentile(cpu, 0.5)
                rows.append([f"`{route}`", *(f"{ms:.0f}" for ms in figures)])
        print(f"\n{size:,} listings on {kind}, load average {os.getloadavg()[0]:.1f}, idle server {idle_mb:.0f} MB\n")
        print_table(["Route", "Median ms", "p95 ms", "Server's CPU ms, median"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
