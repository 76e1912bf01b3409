"""Rules that look across a catalog: at other sellers, and at a seller's other listings."""

from tollcheck.rules.neighbours import copies, look_alikes

# Either can leave a listing Safe, and an agent that chooses by name would then pay the copy.
IMPOSTOR_RULE_IDS = (copies.IMITATES_SELLER.id, look_alikes.LOOK_ALIKE_RECIPIENT.id)
