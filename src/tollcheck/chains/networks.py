"""Every spelling of a network, resolved to one CAIP-2 id."""

import re
from dataclasses import dataclass
from typing import Literal

from tollcheck.chains.csv_tables import rows

_EVM_ID = re.compile(r"eip155:(0x[0-9a-f]{1,16}|[0-9]{1,20})")


@dataclass(frozen=True, slots=True)
class Network:
    id: str
    name: str
    family: str
    kind: Literal["main", "test", "unknown"]
    v1_name: str = ""
    other_ids: tuple[str, ...] = ()
    """Further ids that the official SDKs accept."""


def _by_spelling() -> dict[str, Network]:
    table = {}
    for row in rows("networks.csv"):
        kind: Literal["main", "test"] = "test" if row["kind"] == "test" else "main"
        network = Network(row["id"], row["name"], row["family"], kind, row["v1_name"], tuple(row["other_ids"].split()))
        for spelling in (network.id, *network.v1_name.split(), *network.other_ids, *row["refused_spellings"].split()):
            table[spelling.lower()] = network
    return table


_NETWORKS = _by_spelling()


# The table follows the TypeScript SDK. The Python SDK signs for other chains under these v1 names.
PYTHON_V1_NETWORKS = {
    "story": _NETWORKS["eip155:1513"],
    "educhain": _NETWORKS["eip155:656476"],
    "skale-base-sepolia": _NETWORKS["eip155:1444673419"],
}


def find_network(spelling: str) -> Network:
    """The network that a listing means. One that is not in the table keeps its spelling, with the kind "unknown"."""
    folded = spelling.strip().lower()
    if known := _NETWORKS.get(folded):
        return known
    if chain := _EVM_ID.fullmatch(folded):
        caip2 = f"eip155:{int(chain[1], 16 if chain[1].startswith('0x') else 10)}"
        return _NETWORKS.get(caip2) or Network(caip2, caip2, "evm", "unknown")
    family = "solana" if folded.startswith("solana:") else "unknown"
    return Network(spelling.strip(), spelling.strip(), family, "unknown")
