"""One measure a file: its cell rule and its lower bound."""
