import json

import pytest

from faceorg import Library
from faceorg.errors import InputError
from faceorg.exchange.tags.people import names_in
from faceorg.library.importing import hints
from tests.hinted import make_library, settle

ANN, COUPLE = ["a: Ann"], ["ab: Ann Bob"]
SITUATIONS = {
    "three portraits": (ANN * 3, {"a": "Ann"}),
    "two portraits": (ANN * 2, {"a": ["Ann"]}),
    "always together": (COUPLE * 9, {"a": ["Ann", "Bob"], "b": ["Ann", "Bob"]}),
    "apart once": (COUPLE * 5 + ANN, {"a": ["Ann", "Bob"], "b": ["Bob", "Ann"]}),
    "mostly together": (COUPLE * 5 + ANN * 2, {"a": "Ann", "b": "Bob"}),
    "elimination": (ANN * 2 + COUPLE * 2 + ["abc: Ann Bob Cy"] * 3, {"a": "Ann", "b": "Bob", "c": "Cy"}),
    "an untagged companion": (["ab: Ann"] * 4, {"a": ["Ann"], "b": ["Ann"]}),
    "incomplete lists": (ANN * 3 + ["ab: Ann"] * 2 + COUPLE * 3 + ["b: Bob", "a:"], {"a": "Ann", "b": "Bob"}),
    "hidden beside a stranger": (ANN * 5 + ["s: Ann"] * 3, {"a": "Ann", "s": ["Ann"]}),
    "a wrong tag": (ANN * 4 + ["a: Bob"] + ["b: Bob"] * 3, {"a": "Ann", "b": "Bob"}),
    "two people in a group": (ANN * 4 + ["a: Bob"] * 3, {"a": ["Ann"]}),
    "a pet now and then": (ANN * 2 + ["a: Ann Rex"] * 3, {"a": "Ann"}),
    "a pet every time": (["a: Ann Rex"] * 4, {"a": ["Ann", "Rex"]}),
    "a pet that is mostly alone": (["a: Rex"] * 3 + [": Rex"] * 5, {"a": ["Rex"]}),
    "few of many photos": (["a: Rex"] * 3 + ["a:"] * 20, {"a": ["Rex"]}),
    "letter case": ([*ANN, "a: ANN", "a: ann"], {"a": "Ann"}),
    "doubtful regions": (["a: ~Ann"] * 5, {"a": ["Ann"]}),
}


def outcome(path, groups):
    """Settle, and return each group's name or else its suggested names."""
    settle(path)
    with Library(path) as library:
        names = {person.id: person.name for person in library.people()}
        return {letter: names[group] or library.suggestions(group).names for letter, group in groups.items()}


@pytest.mark.parametrize(("photos", "expected"), SITUATIONS.values(), ids=SITUATIONS)
def test_a_group_is_named_only_beyond_doubt(tmp_path, photos, expected):
    assert outcome(tmp_path, make_library(tmp_path, photos)) == expected
    with Library(tmp_path) as library:
        assert not any(face.confirmed for face in library.faces())
        assert library.corrections() == []


@pytest.mark.parametrize(
    ("photos", "name", "expected"),
    [(COUPLE * 3, "Ann", "Bob"), (["ab: Ann"] * 3, "Mum", ["Ann"]), (["a:"] + ["b: Ann"] * 4, "ann", ["Ann"])],
)
def test_the_users_names_count(tmp_path, photos, name, expected):
    groups = make_library(tmp_path, photos)
    with Library(tmp_path) as library:
        library.rename(groups["a"], name)
    assert outcome(tmp_path, groups) == {"a": name, "b": expected}


@pytest.mark.parametrize("name", [None, "Anna"])
def test_a_name_that_was_taken_away_never_comes_back(tmp_path, name):
    groups = make_library(tmp_path, ANN * 4 + ["b: Ann"] * 3)
    settle(tmp_path)
    with Library(tmp_path) as library:
        library.rename(groups["a"], name)
    assert outcome(tmp_path, groups) == {"a": name or [], "b": []}


def test_a_refused_name_comes_back_only_by_undo(tmp_path):
    groups = make_library(tmp_path, ANN * 3)
    with Library(tmp_path) as library:
        library.refuse_name(groups["a"], "Ann")
        assert outcome(tmp_path, groups) == {"a": []}
        library.undo()
    assert outcome(tmp_path, groups) == {"a": "Ann"}


def test_nothing_new_means_no_work(tmp_path, monkeypatch):
    groups = make_library(tmp_path, ANN * 3)
    settle(tmp_path)
    monkeypatch.delattr(hints, "NameEvidence")
    assert outcome(tmp_path, groups) == {"a": "Ann"}


@pytest.mark.parametrize("photo", ["?: ~Ann", "a: ~Ann", "?: Ann"])
@pytest.mark.parametrize(
    ("verdict", "names", "skipped"), [({}, [], 1), ({"rejected": [0]}, [], 0), ({"instead": {0: "Ann"}}, ["Ann"], 0)]
)
def test_a_new_name_is_given_only_if_the_answer_says_it(tmp_path, photo, verdict, names, skipped):
    make_library(tmp_path, [photo])
    with Library(tmp_path) as library:
        question = library.next_question()
        assert (question.name, question.anchor, question.candidates) == ("Ann", [1], [[1]])
        library.answer(question, **verdict)
        assert library.next_question() is None
        assert [person.name for person in library.people() if person.name] == names
        assert library.unskip() == skipped


@pytest.mark.parametrize(("rejected", "faces"), [([], [[1, 2], [3]]), ([0], [[1], [2, 3]])])
def test_a_doubtful_name_moves_one_face_and_not_its_named_person(tmp_path, rejected, faces):
    groups = make_library(tmp_path, ["a:", "b: ~Ann", "b:"])
    with Library(tmp_path) as library:
        library.rename(groups["a"], "Ann")
        library.rename(groups["b"], "Bob")
        question = library.next_question()
        assert (question.name, question.person, question.candidates) == ("Ann", groups["a"], [[2]])
        library.answer(question, rejected)
        assert [person.faces for person in library.people()] == faces
        assert library.next_question() is None


def test_forgetting_leaves_no_hint_of_the_name(tmp_path):
    groups = make_library(tmp_path, ["a: Zebedee"] * 4 + ["b: ZEBEDEE ~Zebedee"])
    settle(tmp_path)
    with Library(tmp_path) as library:
        library.refuse_name(groups["b"], "Zebedee")
        library.forget_person(groups["a"])
    assert not any(b"zebedee" in file.read_bytes().lower() for file in tmp_path.rglob("*.db*"))


def packet(body):
    return f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description
        xmlns:i="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:l="http://ns.adobe.com/lightroom/1.0/"
        xmlns:k="http://www.digikam.org/ns/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
        xmlns:f="urn:faceorg:xmp:1/" xmlns:ri="http://ns.microsoft.com/photo/1.2/t/RegionInfo#"
        xmlns:m="http://ns.microsoft.com/photo/1.2/t/Region#">{body}</r:Description></r:RDF>""".encode()


def bag(tag, *values):
    return f"<{tag}><r:Bag>{''.join(f'<r:li>{value}</r:li>' for value in values)}</r:Bag></{tag}>"


def microsoft(name, rectangle=""):
    return f'<r:Description m:PersonDisplayName="{name}" m:Rectangle="{rectangle}"/>'


@pytest.mark.parametrize(
    ("body", "names"),
    [
        (bag("i:PersonInImage", "Zoë", "Bob", "Zoë"), ["Zoë", "Bob"]),
        ("<i:PersonInImage>Ann</i:PersonInImage>", ["Ann"]),
        (bag("l:hierarchicalSubject", "People", "People|Family", "People|Family|Ann", "Places|Paris"), ["Ann"]),
        (bag("k:TagsList", "Personen/Ann", "Pets/Rex", "People/Pets/Tom", "People/Unknown"), ["Ann"]),
        (bag("dc:subject", "Ann", "Paris"), []),
        (bag("ri:Regions", microsoft("Ann"), microsoft("Bob", "0.1, 0.1, 0.2, 0.2")), ["Ann"]),
        (bag("k:TagsList", "People/Ann", "People/Bob") + bag("f:TagsList", "People/Ann"), ["Bob"]),
    ],
)
def test_only_people_are_read_from_xmp(body, names):
    assert names_in(packet(body)) == names


def test_too_many_names_are_refused():
    with pytest.raises(InputError, match="more than 1,000"):
        names_in(packet(bag("i:PersonInImage", *range(1001))))


def test_a_scan_matches_takeouts_names_and_follows_a_mended_list(tmp_path, photos, models):
    def tag(number, names):
        listed = {"title": f"photo-{number}.jpg", "people": [{"name": name} for name in names.split()]}
        (photos / f"photo-{number}.jpg.json").write_text(json.dumps(listed))

    tag(7, "Wrong")
    with Library(tmp_path / "library", models=models) as library:
        library.scan(photos)
        assert [name for person in library.people() for name in library.suggestions(person.id).names] == ["Wrong"]
        tag(7, "Eve")
        library.scan()
        assert [name for person in library.people() for name in library.suggestions(person.id).names] == ["Eve"]
        for number, names in enumerate(
            ["Ann Bob Cy", "Ann Bob", "Ann Cy Eve", "Bob Cy", "Ann Eve", "Bob Cy Eve", "Ann"]
        ):
            tag(number, names)
        library.scan()
        found = {name: "".join(p.path.stem[-1] for p in library.find(name)) for name in ("Ann", "Bob", "Cy", "Eve")}
    assert found == {"Ann": "012468", "Bob": "01358", "Cy": "02358", "Eve": "2457"}
