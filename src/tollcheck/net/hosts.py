"""How hosts relate: which share a pace, and which an opt-out covers."""

from collections.abc import Set
from functools import cache
from ipaddress import IPv6Address

from publicsuffixlist import PublicSuffixList

from tollcheck.net.target import target_of


def host_named(text: str) -> str:
    """The host in whatever an operator pastes: a name in any spelling, `*.name`, an address or a URL. Raises BadUrl."""
    text = text.strip()
    if "://" in text:
        return target_of(text).host
    try:
        text = f"[{IPv6Address(text)}]"
    except ValueError:
        text = text.removeprefix("*").removeprefix(".")
    return target_of(f"https://{text}").host


def registrable_domain(host: str) -> str:
    """An IP address, or a name that is itself a public suffix, stands for itself."""
    return host if _is_address(host) else _suffix_list("xn--" in host.lower()).privatesuffix(host) or host


def host_and_parents(host: str) -> list[str]:
    """The names whose opt-out covers this host."""
    labels = host.split(".")
    return [host] if _is_address(host) else [".".join(labels[start:]) for start in range(len(labels))]


def is_covered(host: str, opted_out: Set[str]) -> bool:
    return not opted_out.isdisjoint(host_and_parents(host))


def _is_address(host: str) -> bool:
    return host.startswith("[") or host.rpartition(".")[2].isdigit()


@cache
def _suffix_list(with_punycode: bool) -> PublicSuffixList:
    """Encoding every suffix takes most of the time to load the list, and few hosts need it."""
    return PublicSuffixList(accept_encoded_idn=with_punycode)
