from . import Case

# Its effect is on the picture, which test_maps.py looks at.
CASES = [Case("EXTENT", "1,2", refused="west, east, south and north")]
