"""What surrounds the screens: the sidebar, the history, the shortcut sheet and the report of an unexpected error."""
