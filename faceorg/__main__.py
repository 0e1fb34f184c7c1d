"""`python -m faceorg` is the `faceorg` command."""

from faceorg.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
