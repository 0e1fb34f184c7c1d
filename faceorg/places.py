"""Locate the bundled files and the default library."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: str) -> Path:
    """Return the `models` or `resources` folder: inside the package when installed, beside it in a checkout."""
    inside = _PACKAGE / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def default_library() -> Path:
    return Path(os.environ.get("FACEORG_LIBRARY") or platformdirs.user_data_path("faceorg", False) / "library")
