"""How results look: colours, styles, the basemap, the project and the picture."""
