"""What surrounds the screens: the sidebar, status bar, scan strip, history, shortcuts, welcome and error report."""
