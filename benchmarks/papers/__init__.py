"""One module for each experiment of the two papers."""
