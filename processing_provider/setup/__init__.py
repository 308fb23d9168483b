"""The Python packages that the core needs, and installing them."""
