"""Find the faces in photos, group them into people, and learn from each correction.

The names in `__all__` are the public API. Every submodule is private.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from faceorg.errors import FaceorgError

if TYPE_CHECKING:
    from faceorg.grouping.estimator import FaceGrouper
    from faceorg.grouping.neighbours.density import density_peaks, ndde, tpdi
    from faceorg.library import Library

# onnxruntime sends telemetry unless this is set before its import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = ["FaceGrouper", "FaceorgError", "Library", "density_peaks", "ndde", "tpdi"]

# Imported on first use, so that `faceorg --help` loads nothing heavy.
_HOMES = {
    "FaceGrouper": "faceorg.grouping.estimator",
    "Library": "faceorg.library",
    "density_peaks": "faceorg.grouping.neighbours.density",
    "ndde": "faceorg.grouping.neighbours.density",
    "tpdi": "faceorg.grouping.neighbours.density",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'faceorg' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
