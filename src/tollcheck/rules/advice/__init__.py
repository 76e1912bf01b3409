"""Advice to sellers, on why nobody pays and why they are not listed. None of it deducts."""
