"""Places that trips stop at, start from or end at."""
