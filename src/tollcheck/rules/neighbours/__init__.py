"""Rules that look across a catalog: at other sellers, and at a seller's other listings."""

from tollcheck.rules.neighbours import bulk, copies, recipients

RULES = (copies.IMITATES_SELLER, recipients.LOOK_ALIKE_RECIPIENT, copies.COPIED_LISTING, bulk.BULK_LISTING)
