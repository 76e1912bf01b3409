"""The guard's table, by classification alone: nothing here opens a socket."""

from ipaddress import ip_address, ip_network

import pytest

from tollcheck.net.public_addresses import why_not_public

# The range, and whether the address just below it and the one just above it are public.
RANGES = [
    ("0.0.0.0/8", None, True),
    ("10.0.0.0/8", True, True),
    ("100.64.0.0/10", True, True),
    ("127.0.0.0/8", True, True),
    ("168.63.129.16/32", True, True),
    ("169.254.0.0/16", True, True),
    ("172.16.0.0/12", True, True),
    ("192.0.0.0/24", True, True),
    ("192.0.2.0/24", True, True),
    ("192.88.99.0/24", True, True),
    ("192.168.0.0/16", True, True),
    ("198.18.0.0/15", True, True),
    ("198.51.100.0/24", True, True),
    ("203.0.113.0/24", True, True),
    ("224.0.0.0/4", True, False),
    ("240.0.0.0/4", False, None),
    ("::/3", None, True),
    ("2001::/23", True, True),
    ("2001:db8::/32", True, True),
    ("2002::/16", True, True),
    ("3fff::/20", True, True),
    ("4000::/2", True, False),
    ("8000::/1", False, None),
]


@pytest.mark.parametrize(("cidr", "public_below", "public_above"), RANGES)
def test_a_range_is_refused_to_its_edges_and_no_further(cidr, public_below, public_above):
    network = ip_network(cidr)
    assert why_not_public(network[0])
    assert why_not_public(network[-1])
    if public_below is not None:
        assert (why_not_public(network[0] - 1) is None) == public_below
    if public_above is not None:
        assert (why_not_public(network[-1] + 1) is None) == public_above


@pytest.mark.parametrize(
    "address",
    [
        *("::", "::1", "::127.0.0.1", "::ffff:127.0.0.1", "::ffff:100.64.0.1", "::ffff:224.0.0.1", "::ffff:0:7f00:1"),
        *("64:ff9b::7f00:1", "64:ff9b:1::1", "2002:7f00:1::", "2001::1", "100::1", "5f00::1"),
        *("fc00::1", "fd00::1", "fe80::1", "fe80::1%eth0", "fec0::1", "ff02::1"),
    ],
)
def test_wrapped_and_local_ipv6_addresses_are_refused(address):
    assert why_not_public(ip_address(address))
