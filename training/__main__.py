"""Rebuilds the signals' anchors and both shipped models: `python -m training`."""

from training import anchors, listing_model, reply_model

anchors.rebuild()
listing_model.rebuild()
reply_model.rebuild()
