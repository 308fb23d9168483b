"""`Tracks`, the bare geometry under it, and the ground planes."""
