"""The commands of a buyer whose agent pays."""
