"""The desktop window. Imports point one way: app, window, screens, shell, widgets, backend."""
