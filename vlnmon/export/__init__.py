"""A run as a reader gets it: the entries and labels that every view shares, and the files made from them."""
