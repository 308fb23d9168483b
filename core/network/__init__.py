"""A graph of streets: from roads or from the trips, matching trips to it, and counting them."""
