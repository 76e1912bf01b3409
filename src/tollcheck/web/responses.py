"""Replies in JSON."""

import json
from typing import Any

from starlette.responses import JSONResponse


class JSON(JSONResponse):
    """Written as ASCII: a lone surrogate has no UTF-8 form, and an invisible character shows as its escape."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()
