"""The settings that the user chooses for a library."""

import os
from collections.abc import Iterable

from faceorg.errors import InputError
from faceorg.library.catalogue import Catalogue

MOST_CAUTION = 2.0


def caution(catalogue: Catalogue) -> float:
    """Added to the log odds that a merge needs. At 0, the policy decides as it was trained to."""
    return float(catalogue.setting("caution", 0))


def set_caution(catalogue: Catalogue, value: float) -> None:
    if not abs(value) <= MOST_CAUTION:
        raise InputError(f"Caution must be between {-MOST_CAUTION:g} and {MOST_CAUTION:g}, not {value!r}.")
    catalogue.set_setting("caution", float(value))


def exclusions(catalogue: Catalogue) -> list[str]:
    """Absolute paths, and patterns for names."""
    return list(catalogue.setting("exclusions", []))


def set_exclusions(catalogue: Catalogue, rules: Iterable[str]) -> None:
    """They take effect at the next scan."""
    kept = list(dict.fromkeys(filter(str.strip, rules)))
    for rule in set(kept).difference(exclusions(catalogue)):
        if "\0" in rule:
            raise InputError(f"Cannot exclude {rule!r}: no name has that character.")
        if "/" in rule.rstrip("/") and not os.path.isabs(os.path.expanduser(rule)):  # noqa: PTH111, PTH117
            raise InputError(f"Cannot exclude {rule!r}: give a whole path, or a pattern for one name, without a slash.")
    catalogue.set_setting("exclusions", kept)
