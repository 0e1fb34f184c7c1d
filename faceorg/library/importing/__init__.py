"""Names that other programs wrote, and the sidecars that we write."""
