"""Where a mover stands still."""
