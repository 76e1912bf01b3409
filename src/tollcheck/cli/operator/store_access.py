"""What the commands that use the catalog share. Importing this loads no database library."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted
from tollcheck.sources.source import BAZAAR_URL

if TYPE_CHECKING:
    from tollcheck.catalog.records import Detail
    from tollcheck.config.settings import Settings
    from tollcheck.db.store import Store

SourceOption = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        metavar="SOURCE",
        help="A discovery URL or a file, in place of Coinbase's Bazaar. Give it again for more.",
        show_default=False,
    ),
]
Target = Annotated[str, typer.Argument(metavar="URL_OR_ID", help="A listing's URL or its id.")]


@contextmanager
def opened_store(*, must_exist: bool = False) -> Iterator[tuple["Store", "Settings"]]:
    """A database that fails later in the block is a StoreError too."""
    from tollcheck.config.settings import Settings
    from tollcheck.db.store import open_store

    settings = Settings.load()
    with open_store(settings.database_url, must_exist=must_exist) as store, store.explaining_failures():
        yield store, settings


def start_logging() -> None:
    """For the commands that run until they are stopped."""
    logging.basicConfig(level=logging.WARNING, format="tollcheck: %(message)s")
    logging.getLogger("tollcheck.probe").setLevel(logging.INFO)


def chosen_sources(given: list[str] | None, settings: "Settings") -> list[str]:
    return given or list(settings.sources) or [BAZAAR_URL]


def rows_for(store: "Store", target: str) -> list["Detail"]:
    from tollcheck.catalog.query.catalog import Catalog

    if rows := Catalog(store).find(target):
        return rows
    raise UserError(
        f"the catalog has no listing with the URL or id {quoted(target)}; `tollcheck search` finds part of one"
    )
