"""Read the library: people, faces, photos, searches and history."""
