"""What a process needs to take part in a run, and how it names itself to the servers that it asks."""

from dataclasses import dataclass

from tollcheck.config.settings import Settings, SettingsError
from tollcheck.db.store import Store
from tollcheck.net.egress import Egress
from tollcheck.net.limits import PROMISED, Limits


@dataclass(frozen=True, slots=True)
class Prober:
    store: Store
    egress: Egress
    bot_name: str
    limits: Limits = PROMISED


def prober_from(store: Store, settings: Settings) -> Prober:
    """Raises SettingsError unless the servers that it would ask can tell who is asking, and whom to write to."""
    if not (settings.public_url and settings.contact):
        raise SettingsError(
            "live reading is off until TOLLCHECK_PUBLIC_URL and TOLLCHECK_CONTACT are both set: "
            "they tell each server who is asking, and whom to write to"
        )
    egress = Egress.from_settings(settings, user_agent(settings.bot_name, settings.public_url))
    return Prober(store, egress, settings.bot_name)


def user_agent(bot_name: str, public_url: str) -> str:
    return f"{bot_name}/1.0 (+{public_url.rstrip('/')}/docs/x402)"


def robots_lines(bot_name: str) -> str:
    """What a seller adds to robots.txt to keep the run away."""
    return f"User-agent: {bot_name}\nDisallow: /"
