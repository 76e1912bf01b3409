"""Word search: text becomes terms here, and the database's own full-text index finds them."""
