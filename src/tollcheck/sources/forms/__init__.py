"""One module for each form that a file can hold."""

from tollcheck.sources.form import Form
from tollcheck.sources.forms import (
    array,
    header_value,
    http_reply,
    json_object,
    mcp_initialize,
    openapi_json,
    openapi_yaml,
    page,
    server_events,
)

# The first that opens at the cursor reads it. `json_object` takes any object, so a special kind goes before it.
FORMS: tuple[Form, ...] = (
    openapi_json,
    mcp_initialize,
    page,
    json_object,
    array,
    http_reply,
    header_value,
    openapi_yaml,
    server_events,
)
