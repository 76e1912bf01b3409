"""What a source may cost. Each limit is far above the real Bazaar's needs."""

MAX_SOURCE_BYTES = 4 << 30
MAX_SOURCE_ITEMS = 2_000_000
MAX_PAGE_BYTES = 256 << 20
MAX_PAGES = 20_000

# An item up to this size is parsed although it is over the listing limit, so that its result can say whose it is.
MAX_KEPT_ITEM_CHARS = 4 << 20
TOO_BIG = "it is larger than the limit of 1 MiB"
MAX_SKIPPED_ITEM_CHARS = 64 << 20
# Skipping costs time for each bracket and quote, so their number is bounded too.
MAX_SKIPPED_ITEM_MARKS = 4_000_000
MAX_PAGE_KEYS = 10_000
MAX_MAP_ROWS = 100_000

# An OpenAPI file is held whole, since a `$ref` may lead anywhere in it.
MAX_OPENAPI_CHARS = 32 << 20
MAX_OPENAPI_EXPANSION_CHARS = 256 << 20
# Up to this much, over all rows, each row holds a whole copy of the text that it shares with others.
MAX_COPIED_CHARS = 512 * 1024
MAX_YAML_ALIASES = 10_000
# Each key or value costs time, and real files have one for every 20 characters or so.
MIN_CHARS_A_YAML_VALUE = 8
YAML_GRACE_VALUES = 250_000


class SourceError(Exception):
    """The source cannot be read any further. The message names the cause and, where there is one, the place."""


class CutOff(SourceError):
    """The text ends in the middle of something."""


class OverLimit(SourceError):
    """The source passed one of the limits above."""
