"""Results as text, JSON, JSON Lines, CSV and SARIF."""
