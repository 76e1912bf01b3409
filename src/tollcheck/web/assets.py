"""The site's own stylesheet, script and icon. It loads nothing else."""

import hashlib
from importlib.resources import files
from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Response

router = APIRouter()


class Asset(NamedTuple):
    body: bytes
    media_type: str
    version: str
    """Goes into its address, so that a cache may keep it for good."""


def _load(name: str, media_type: str) -> Asset:
    body = (files("tollcheck.web") / "static" / name).read_bytes()
    return Asset(body, media_type, hashlib.sha256(body).hexdigest()[:12])


_MEDIA_TYPES = {"site.css": "text/css", "site.js": "text/javascript", "icon.svg": "image/svg+xml"}
ASSETS = {name: _load(name, media_type) for name, media_type in _MEDIA_TYPES.items()}


@router.get("/static/{name}")
async def static(name: str, v: str = "") -> Response:
    asset = ASSETS.get(name)
    if asset is None:
        raise HTTPException(404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable"} if v == asset.version else None
    return Response(asset.body, media_type=asset.media_type, headers=headers)
