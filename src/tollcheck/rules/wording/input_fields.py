"""Tells the name or description of an input field from the other strings of an item."""

from tollcheck.listing.pointers import Spot

# The first of these on the way to a place says which side of the call it is on.
_INPUT_STEPS = frozenset(
    ("input", "inputSchema", "input_schema", "parameters", "params", "queryParams", "requestBody", "arguments")
)
_OUTPUT_STEPS = frozenset(("output", "outputSchema", "output_schema", "responses"))
_ABOUT_THE_WHOLE = ("description", "title", "toolName", "tool")
_MAX_STEPS_SEARCHED = 256


def is_of_an_input_field(spot: Spot) -> bool:
    steps: list[str | int] = []
    place = spot.place
    while place and len(steps) < _MAX_STEPS_SEARCHED:
        steps.insert(0, place.step)
        place = place.parent
    for index, step in enumerate(steps):
        below = steps[index + 1 :]
        # Version 1 keeps its input under `outputSchema`.
        if step in _OUTPUT_STEPS and below[:1] != ["input"]:
            return False
        if step in _INPUT_STEPS:
            return bool(below) and (spot.is_key or len(below) > 1 or below[0] not in _ABOUT_THE_WHOLE)
    return False
