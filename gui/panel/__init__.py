"""The Routes panel. Importing it is light: pandas and the core load in the background."""
