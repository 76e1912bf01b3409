"""Schedules and queues, on DBOS."""
