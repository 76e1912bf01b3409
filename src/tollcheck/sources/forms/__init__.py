"""One module for each form that a file can hold."""

from tollcheck.sources.form import Form
from tollcheck.sources.forms import array, header_value, http_reply, json_object, page

# The first that opens at the cursor reads it. `json_object` takes any object, so a special kind goes before it.
FORMS: tuple[Form, ...] = (
    page,
    json_object,
    array,
    http_reply,
    header_value,
)
