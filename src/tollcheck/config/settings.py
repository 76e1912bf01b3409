"""Every `TOLLCHECK_*` setting. docs/catalog.md describes them."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, FilePath, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tollcheck.messages.errors import UserError

ENV_PREFIX = "TOLLCHECK_"


class SettingsError(UserError):
    """The message names the setting and what is wrong with it."""


def _default_database_url() -> str:
    return f"sqlite:///{user_data_path('tollcheck', appauthor=False) / 'catalog.db'}"


class EgressSettings(BaseSettings):
    """What the SSRF guard needs. `check --live` reads no other setting, so no other can stop it."""

    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True)

    unsafe_allow_networks: Annotated[tuple[IPv4Network | IPv6Network, ...], NoDecode] = ()
    ca_file: FilePath | None = None

    @field_validator("unsafe_allow_networks", mode="before")
    @classmethod
    def _read_networks(cls, value: object) -> object:
        return tuple(map(ip_network, value.replace(",", " ").split())) if isinstance(value, str) else value

    @classmethod
    def load(cls) -> Self:
        """Reads the environment. Raises SettingsError, which never repeats a whole value: it may hold a password."""
        try:
            return cls()
        except ValidationError as error:
            problems = (
                f"{ENV_PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg'].removeprefix('Value error, ')}"
                for problem in error.errors()
            )
            raise SettingsError("; ".join(problems)) from None


class Settings(EgressSettings):
    database_url: str = Field(default_factory=_default_database_url, repr=False)
    sources: Annotated[tuple[str, ...], NoDecode] = Field(default=(), repr=False)
    sync_interval_hours: float = Field(default=6, gt=0, le=24 * 365)
    public_url: str | None = None
    contact: str | None = None
    bot_name: str = "TollcheckBot"

    @field_validator("sources", mode="before")
    @classmethod
    def _read_sources(cls, value: object) -> object:
        return tuple(filter(None, map(str.strip, value.split(",")))) if isinstance(value, str) else value

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        # It goes into a User-Agent header and into links.
        is_plain = url.isascii() and url.isprintable() and not set(url) & set(' "<>?#@')
        if parts.scheme not in ("http", "https") or not parts.hostname or not is_plain:
            raise ValueError("it must be a plain ASCII address, such as https://tollcheck.example")
        return url.rstrip("/")

    @field_validator("bot_name")
    @classmethod
    def _check_bot_name(cls, name: str) -> str:
        if not (name.isascii() and name.replace("-", "").replace("_", "").isalpha()):
            raise ValueError("robots.txt allows only letters, - and _ in a name")
        return name
