"""How the weekly run names itself to the servers that it asks."""


def user_agent(bot_name: str, public_url: str) -> str:
    return f"{bot_name}/1.0 (+{public_url.rstrip('/')}/docs/x402)"


def robots_lines(bot_name: str) -> str:
    """What a seller adds to robots.txt to keep the run away."""
    return f"User-agent: {bot_name}\nDisallow: /"
