"""The only code that knows how changes are recorded, undone and redone."""
