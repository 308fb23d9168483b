"""The desktop: the menu and the toolbar button."""
