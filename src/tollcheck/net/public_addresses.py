"""Which IP addresses are public. The list is explicit, since `is_global` differs by Python version and lets many by."""

from ipaddress import IPv4Address, IPv6Address, ip_network

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST = ip_network("2000::/3")
_NOT_PUBLIC = {
    ip_network(cidr): purpose
    for cidr, purpose in {
        "0.0.0.0/8": "this host",
        "10.0.0.0/8": "private",
        "100.64.0.0/10": "carrier-grade NAT",
        "127.0.0.0/8": "loopback",
        "168.63.129.16/32": "Azure's host agent",
        "169.254.0.0/16": "link-local",
        "172.16.0.0/12": "private",
        "192.0.0.0/24": "protocol use",
        "192.0.2.0/24": "documentation",
        "192.88.99.0/24": "6to4 relay",
        "192.168.0.0/16": "private",
        "198.18.0.0/15": "benchmarking",
        "198.51.100.0/24": "documentation",
        "203.0.113.0/24": "documentation",
        "224.0.0.0/4": "multicast",
        "240.0.0.0/4": "reserved",
        "::1/128": "loopback",
        "2001::/23": "protocol use",
        "2001:db8::/32": "documentation",
        "2002::/16": "6to4",
        "3fff::/20": "documentation",
    }.items()
}


def why_not_public(address: Address) -> str | None:
    """What the address is set aside for, or None if it is public."""
    for network, purpose in _NOT_PUBLIC.items():
        if address in network:
            return purpose
    # This also stops each way to wrap an IPv4 address: mapped, compatible, translated and NAT64.
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return "not global unicast"
    return None
