"""`faceorg evaluate` compares grouping methods on labelled faces."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from faceorg.cli.options import Commands, add_command, natural, positive
from faceorg.cli.terminal import progress_bars, report
from faceorg.errors import InputError


def register(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", evaluate, reports=False)
    sources = "album files with a `person` column, a folder per person, the GFW layout, or .bin with .meta"
    parser.add_argument("sources", metavar="LABELLED", type=Path, nargs="+", help=sources)
    train = "other people to train and tune on (default: half of the people, who are then not scored)"
    parser.add_argument("--train", metavar="LABELLED", type=Path, nargs="+", default=[], help=train)
    parser.add_argument("--albums", metavar="N", type=positive, help="how many albums to simulate for each stage")
    parser.add_argument("--seed", metavar="N", type=natural, default=0, help="the same seed gives the same result")
    as_json = "print the result as JSON, or write it to FILE"
    parser.add_argument("--json", metavar="FILE", type=Path, nargs="?", const=True, help=as_json)
    parser.add_argument("--html", metavar="FILE", type=Path, help="write a page with plots and learning curves")


def evaluate(options: argparse.Namespace) -> None:
    """Compare grouping methods on labelled faces.

    Trains and scores the methods and ablations of He et al. (2018), beside density peaks and the default agent.
    """
    from faceorg.evaluation.comparison import ALBUMS, compare
    from faceorg.evaluation.page import page
    from faceorg.evaluation.split import split
    from faceorg.library.importing.datasets import load_labelled

    json_file = options.json if isinstance(options.json, Path) else None
    _check_outputs(json_file, options.html, [*options.sources, *options.train])
    with progress_bars() as progress:
        scored, training = (load_labelled(one, options.models, progress) for one in (options.sources, options.train))
        try:
            results = compare(split(scored, training), options.albums or ALBUMS, options.seed, progress)
        except InputError as error:
            names = ", ".join(map(str, [*options.sources, *options.train]))
            raise InputError(f"Cannot evaluate on {names}: {str(error).rstrip('.')}.") from error
    # Printed first, so that a full disk does not lose minutes of work.
    report(argparse.Namespace(json=options.json is True), asdict(results), results.table())
    _write(json_file, json.dumps(asdict(results)) + "\n")
    _write(options.html, page(results))


def _check_outputs(json_file: Path | None, html_file: Path | None, inputs: list[Path]) -> None:
    from faceorg.exchange.guard import check_output

    for out, endings in ((json_file, (".json",)), (html_file, (".html", ".htm"))):
        if out is None:
            continue
        check_output(out, *inputs)
        if out.is_file() and out.suffix.lower() not in endings:  # `--json a.npz b.npz` must not overwrite a.npz
            raise InputError(f"Cannot write {out}: it exists, and its name does not end in {endings[0]}.")
    if json_file and html_file and json_file.resolve() == html_file.resolve():
        raise InputError(f"Cannot write {json_file}: --json and --html both name it.")


def _write(path: Path | None, text: str) -> None:
    from faceorg.exchange.guard import writing

    if path is not None:
        with writing(path) as file:
            file.write(text.encode("utf-8", "backslashreplace"))
