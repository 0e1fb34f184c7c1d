"""This package holds fitted models, and the examples that they are fitted on, as plain arrays."""
