"""From the files, folders and archives that a user names to batches of recordings."""
