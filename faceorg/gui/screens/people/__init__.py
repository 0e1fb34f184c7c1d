"""The People screen: the gallery, one person's faces and the naming queue."""
