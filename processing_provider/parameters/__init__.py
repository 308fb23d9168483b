"""The kinds of parameter, and those that several algorithms share."""
