"""From a listing to its findings and its verdict."""
