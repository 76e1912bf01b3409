"""Where a pasted URL, host or wallet leads."""

from urllib.parse import quote

from tollcheck.web.site import Site


def page_of_pasted(site: Site, text: str) -> str | None:
    destination = site.catalog.destination(text)
    if destination is None:
        return None
    path = f"/{destination.kind}s/{quote(destination.key, safe='')}"
    return site.link(path, unlisted="true") if destination.unlisted else site.link(path)
