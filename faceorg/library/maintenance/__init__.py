"""Backups, checks, and forgetting for good."""
