"""Applies the buyer's host lists."""

from collections.abc import Collection

from tollcheck.listing.urls import site_of
from tollcheck.net.hosts import host_and_parents


def host_objection(
    url: str, allow_hosts: Collection[str] | None, deny_hosts: Collection[str] | None, *, only_fetches: bool = False
) -> str | None:
    """Why this URL may not be called, or None. The reason leaves the host out, since a seller may have chosen it.

    `only_fetches` is for a redirect that carries no body. Sellers hand out downloads on storage hosts that no buyer
    could list beforehand, so only `deny_hosts` applies until such a host asks for a payment or a sign-in.
    """
    entries = entries_covering(url)
    if not entries.isdisjoint(deny_hosts or ()):
        return "The host is in deny_hosts. To call it, take it off that list."
    if allow_hosts is not None and not only_fetches and entries.isdisjoint(allow_hosts):
        return "The host is not in allow_hosts. To call it, add it to that list."
    return None


def entries_covering(url: str) -> set[str]:
    """The URL's host, and `*.domain` for each domain above it."""
    site = site_of(url)
    return {site.host, *(f"*.{parent}" for parent in host_and_parents(site.host)[1:])} if site else set()
