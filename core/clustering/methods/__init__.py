"""The papers' methods, which the user sets by hand."""
