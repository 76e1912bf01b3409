"""Rules that look across a catalog: at other sellers, and at a seller's other listings."""

from tollcheck.rules.neighbours import bulk, copies, recipients

RULES = (copies.IMITATES_SELLER, recipients.LOOK_ALIKE_RECIPIENT, copies.COPIED_LISTING, bulk.BULK_LISTING)
# Either can leave a listing Safe, and an agent that chooses by name would then pay the copy.
IMPOSTOR_RULE_IDS = (copies.IMITATES_SELLER.id, recipients.LOOK_ALIKE_RECIPIENT.id)
