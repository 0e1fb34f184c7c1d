"""Near copies of a photo: finding them, ranking them, and sharing names among them."""
