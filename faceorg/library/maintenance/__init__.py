"""Look after a library: its settings, its backups, and forgetting for good."""
