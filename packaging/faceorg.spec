"""PyInstaller's recipe for a one-folder app. It bundles the faceorg that build.py has installed."""

from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

# Present beside the dependencies, or imported by them only for features that faceorg does not use.
UNUSED = ["hypothesis", "matplotlib", "mypy", "pip", "pytest", "rich", "setuptools", "tkinter"]
# OpenCV's Qt 5 plugins cannot load into Qt 6. InsightFace's samples are photos of people.
LEFT_OUT = ["cv2/qt", "cv2/data", "insightface/data/images"]


def kept(files):
    return [each for each in files if not any(Path(each[0]).is_relative_to(folder) for folder in LEFT_OUT)]


# pip's record of the install holds the builder's own path.
metadata = [(str(Path(folder) / "METADATA"), target) for folder, target in copy_metadata("faceorg")]
found = Analysis(
    ["launch.py"],
    hiddenimports=collect_submodules("faceorg"),  # screens and the public API are imported by name
    datas=collect_data_files("faceorg") + metadata,
    excludes=UNUSED,
)
program = EXE(PYZ(found.pure), found.scripts, exclude_binaries=True, name="faceorg", upx=False)
COLLECT(program, kept(found.binaries), kept(found.datas), name="faceorg", upx=False)
