"""The screens that the sidebar switches between, each in a package of its own."""
