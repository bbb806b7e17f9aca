"""One module for each kind of file that other programs read, and what they share."""
