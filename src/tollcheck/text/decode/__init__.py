"""Takes disguises off a string."""
