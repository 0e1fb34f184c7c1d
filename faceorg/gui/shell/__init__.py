"""What surrounds the screens: the rail, the history, the shortcut sheet and the report of an unexpected error."""
