"""Where the guard looks a URL up: a catalog's database, or a Tollcheck site."""
