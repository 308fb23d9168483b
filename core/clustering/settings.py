"""The choices of clustering. The first of each is the default."""

LINKAGES = ("average", "ward", "complete", "single")
DETAILS = ("normal", "coarser", "finer")
