"""One module for each form that a file can hold."""
