"""The R-tree and its bounds, which rule pairs out unmeasured."""
