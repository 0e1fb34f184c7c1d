"""TRANSITION."""

from faceorg.gui.widgets.confirm import ConfirmDialog

Question = ConfirmDialog  # TRANSITION
