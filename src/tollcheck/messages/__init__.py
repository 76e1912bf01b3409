"""What people are told: errors, logs, and hostile text made fit to show."""
