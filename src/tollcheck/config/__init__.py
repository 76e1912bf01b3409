"""What a user sets: `tollcheck.toml` and the environment."""
