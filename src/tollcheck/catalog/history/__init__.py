"""What changed in a listing, and whether for the worse."""
