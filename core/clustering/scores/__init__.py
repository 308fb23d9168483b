"""How good a clustering is, on its own or against true labels."""
