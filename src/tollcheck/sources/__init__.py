"""Files, standard input and paged discovery APIs, streamed as raw items."""
