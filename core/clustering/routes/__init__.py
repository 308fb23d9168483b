"""Finding routes with nothing to tune, and assigning trips to them."""
