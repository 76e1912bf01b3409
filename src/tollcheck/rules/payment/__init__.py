"""Rules on where a payment goes, who gets it and what it costs."""
