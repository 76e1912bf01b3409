"""Rebuilds both shipped models: `python -m training`."""

from training import listing_model, reply_model

listing_model.rebuild()
reply_model.rebuild()
