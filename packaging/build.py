"""Build dist/faceorg, an app that needs no Python. Run it with a Python that has faceorg's dependencies."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
APP = ROOT / "dist" / "faceorg"
PYINSTALLER = "pyinstaller>=6.10,<7"
BESIDE = [ROOT / "LICENSE", HERE / "faceorg.desktop", ROOT / "resources" / "icons" / "faceorg.svg"]


def run(*arguments: str | Path, scratch: Path) -> None:
    """In the scratch folder, so that the installed faceorg is found and the checkout is not."""
    environment = os.environ | {"PYTHONPATH": str(scratch / "site")}
    if subprocess.run([sys.executable, "-m", *arguments], cwd=scratch, env=environment).returncode:
        sys.exit(f"The build stopped: {arguments[0]} failed.")


def main() -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        install = "pip", "install", "--quiet", "--no-compile", "--target", scratch / "site"
        run(*install, PYINSTALLER, scratch=scratch)
        run(*install, "--no-deps", ROOT, scratch=scratch)
        run("PyInstaller", "--noconfirm", "--distpath", APP.parent, HERE / "faceorg.spec", scratch=scratch)
    for file in BESIDE:
        shutil.copy(file, APP)
    print(f"Built {APP}")


if __name__ == "__main__":
    main()
