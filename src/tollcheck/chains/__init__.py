"""Networks, tokens and addresses. The tables are the CSV files in `data/`."""
