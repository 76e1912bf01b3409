"""Every question asked of the catalog. Nothing here writes."""
