"""Every wire shape, read into one typed `Listing`."""
