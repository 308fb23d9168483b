"""Features to files, and files safely into their places."""
