"""This package finds, downloads and prepares model packs, each of which is a detector and an embedder."""
