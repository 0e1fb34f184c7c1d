"""Put a few of the default policy's features into words. The policy itself weighs all of them."""

from collections.abc import Mapping
from math import exp, expm1
from typing import NamedTuple

from faceorg.grouping.births import MATURITY_OFFSET

Features = Mapping[str, float]

_SIMILARITY = ((0.75, "very much alike"), (0.6, "alike"), (0.45, "somewhat alike"))
_CLOSE_RIVAL = 0.1
_POOR = 0.5
_AGE_FITS, _AGE_MISFITS = 0.6, 1.7  # the surprise of errors of one standard deviation, and of two


class Reason(NamedTuple):
    words: str
    feature: str
    """The name of the feature that the reason describes."""
    lean: int
    """1 if it speaks for one person, -1 against, and 0 for neither."""


def explain(features: Features) -> list[Reason]:
    """Return the reasons for and against one pair, given its features by name."""
    found = (each(features) for each in (_similarity, _photos, _rivals, _links, _company, _occasion, _age, _quality))
    return [reason for reason in found if reason]


def _similarity(features: Features) -> Reason:
    similarity = features["likeness"]
    how = next((words for least, words in _SIMILARITY if similarity >= least), "only a little alike")
    return Reason(
        f"The two look {how}.", "likeness", (similarity >= _SIMILARITY[1][0]) - (similarity < _SIMILARITY[2][0])
    )


def _photos(features: Features) -> Reason:
    name = "photos shared"
    if not (count := round(expm1(features[name]))):
        return Reason("They are never in the same photo, mirrors and collages aside.", name, 0)
    return Reason(f"They are side by side in {count} photo{'s' * (count > 1)}, as two people would be.", name, -1)


def _rivals(features: Features) -> Reason:
    name = "best rival of the smaller group"
    advantage = features["likeness"] - features[name]
    if advantage >= _CLOSE_RIVAL:
        return Reason("No other group comes close as a match for the left one.", name, 1)
    if features["its likeness to the other of the smaller group"] >= _SIMILARITY[1][0]:
        return Reason("The left one has another match, which looks like the right one too.", name, 0)
    if advantage < 0:
        return Reason("The left one looks more like some other group.", name, -1)
    return Reason("Another group matches the left one almost as well.", name, -1)


def _links(features: Features) -> Reason:
    name = "share of links of the smaller group"
    share = features[name]
    if not share:
        return Reason("None of the faces nearest to the left group is on the right.", name, -1)
    return Reason(f"{share:.0%} of the faces nearest to the left group are on the right.", name, int(share >= 0.5))


def _company(features: Features) -> Reason | None:
    name = "company in common"
    return Reason("They are photographed with the same people.", name, 1) if features[name] else None


def _occasion(features: Features) -> Reason | None:
    """Say whether they are at one event. Faces that share a photo always are, which says nothing for them."""
    if not features.get("event share") or features["photos shared"]:
        return None
    if features["share at the same events"]:
        return Reason("They were photographed at the same event.", "event lift", int(features["event lift"] > 0))
    return Reason("The right one is not seen at the left one's events.", "event lift", -(features["event lift"] < -0.5))


def _age(features: Features) -> Reason | None:
    if not features.get("apparent age"):
        return None
    name = "age misfit"
    if features[name] < _AGE_MISFITS:
        birth = "the right one's birth date" if features["birth is known"] else "one birth date"
        close = features[name] < _AGE_FITS
        return Reason(f"The dates and apparent ages {'fit' if close else 'roughly fit'} {birth}.", name, int(close))
    looks, expected = (exp(features[each]) - MATURITY_OFFSET for each in ("apparent age", "expected age"))
    then = "was not born yet" if expected < 0 else f"would have been {_aged(expected)}"
    if expected < 0 and not features["birth is known"]:
        then = "seems not to have been born yet"
    return Reason(f"The left one looks {_aged(looks)}, at a date when the right one {then}.", name, -1)


def _aged(years: float) -> str:
    return "under a year old" if years < 1 else f"about {years:.0f}"


def _quality(features: Features) -> Reason | None:
    for side, place in (("smaller", "left"), ("larger", "right")):
        name = f"quality 1 in the {side} group"
        if features[name] < _POOR:
            several = round(exp(features[f"size of the {side} group"])) > 1
            return Reason(f"{'Even the best' if several else 'The'} face on the {place} is hard to read.", name, 0)
    return None
