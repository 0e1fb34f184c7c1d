"""The public surface, a line for each thing that someone's code or script may rely on.

`python -m tests.formats.surface` prints it. Add the new lines to surface.txt; never take one out.
"""

import argparse
import dataclasses
import inspect
import typing
from unittest.mock import patch

import faceorg
from faceorg.cli import main

FOR_THE_WINDOW = {"Library.untried_examples", "Question.saving", "Question.left", "Effort.history"}
"""Reachable, but not promised."""


def methods():
    found = inspect.getmembers(faceorg.Library, inspect.isfunction)
    return {name: method for name, method in found if name[0] != "_" and f"Library.{name}" not in FOR_THE_WINDOW}


def fields():
    """Of the records that the methods return, as "Record.field"."""
    return {field for method in methods().values() for field in _fields(typing.get_type_hints(method)["return"])}


def lines():
    calls = {f"Library.{name}": method for name, method in methods().items()}
    calls |= {name: getattr(faceorg, name) for name in faceorg.__all__ if name != "FaceorgError"}
    calls |= {f"FaceGrouper.{name}": getattr(faceorg.FaceGrouper, name) for name in ("fit", "fit_predict")}
    parameters = {line for name, call in calls.items() for line in _parameters(name, call)}
    return {*faceorg.__all__, *calls, *parameters, *fields(), *commands()}


def commands():
    """Both parsers are caught as they are about to be used."""
    found = set()
    for method, arguments in (("parse_args", ["--help"]), ("parse_intermixed_args", [])):
        with patch.object(argparse.ArgumentParser, method, autospec=True, side_effect=KeyboardInterrupt) as parse:
            main(arguments)
        found |= set(_arguments("faceorg", parse.call_args.args[0]))
    return found


def _fields(hint):
    for inner in typing.get_args(hint):
        yield from _fields(inner)
    if dataclasses.is_dataclass(hint):
        computed = {name: None for name, value in vars(hint).items() if isinstance(value, property)}
        for name, inner in (typing.get_type_hints(hint) | computed).items():
            if (field := f"{hint.__name__}.{name}") not in FOR_THE_WINDOW:
                yield field
                yield from _fields(inner)


def _parameters(name, call):
    """With the place of each that can be given by position, and with its default."""
    given = [each for each in inspect.signature(call).parameters.values() if each.name != "self"]
    for place, each in enumerate(given, 1):
        default = "" if each.default is each.empty else f"={getattr(each.default, '__name__', repr(each.default))}"
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        yield f"{name}({f'{place}: ' * (each.kind <= each.VAR_POSITIONAL)}{stars}{each.name}{default})"


def _arguments(command, parser):
    yield command
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _arguments(f"{command} {name}", inner)
        elif not isinstance(action, argparse._HelpAction):
            for flag in action.option_strings or [f"<{action.dest}>"]:
                yield f"{command} {flag}"
                yield from (f"{command} {flag} {choice}" for choice in action.choices or ())


if __name__ == "__main__":
    print(*sorted(lines()), sep="\n")
