"""Where a pasted URL, host or wallet leads."""

from urllib.parse import quote

from tollcheck.web.site import Site


def page_of_pasted(site: Site, text: str) -> str | None:
    destination = site.catalog.destination(text)
    if destination is None:
        return None
    path = f"/{destination.kind}s/{quote(destination.key, safe='')}"
    # Its seller's page must not pass for an answer about a URL that is not listed.
    has_path = "/" in text.split("://", 1)[-1].strip("/ ")
    return site.link(path, unlisted="true") if destination.kind == "seller" and has_path else site.link(path)
