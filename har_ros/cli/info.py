"""Describe a model (labels, needs, data, terms, measured accuracy) or recordings.

har info                    the default model
har info home.npz --json
har info kitchen_bag cad60.zip
"""

import argparse
import shutil
import textwrap
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from har_ros.cli.output import print_json, print_table, progress
from har_ros.cli.reading import add_read_arguments, read_options
from har_ros.models import DEFAULT_MODEL, SHIPPED_MODELS, load_model
from har_ros.models.file import HEADER_NAME
from har_ros.recordings import open_recordings, summarise
from har_ros.skeleton import format_stamp, is_date, to_ns
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        default=[DEFAULT_MODEL],
        metavar="PATH",
        help=f"a model file, {' or '.join(SHIPPED_MODELS)}, a recording, a folder or a zip",
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each PATH")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    for index, path in enumerate(args.paths):
        if _is_model(path):
            facts = _model_facts(path)
        else:
            facts = summarise(progress(open_recordings(path, read_options(args)), "Reading"))
        if args.json:
            print_json({"file": path} | facts)
        else:
            print("\n" * bool(index) + printable(path))
            card = facts.pop("card", {})
            # Only `har evaluate` needs to know who they were.
            if isinstance(card.get("subjects"), list) and "data" not in card:
                card["subjects"] = len(card["subjects"])
            for name in ("start", "end"):
                if is_date(stamp_ns := to_ns(facts.get(name) or 0)):
                    facts[name] = format_stamp(stamp_ns)
            _show(facts, "  ")
            if card:
                _show({"card": card}, "  ")


def _is_model(name: str) -> bool:
    path = Path(name)
    if name in SHIPPED_MODELS or path.suffix.lower() == ".npz":
        return True
    try:
        return path.is_file() and zipfile.Path(path, HEADER_NAME).exists()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _model_facts(name: str) -> dict[str, Any]:
    model = load_model(name)
    return {
        "kind": "model",
        "method": model.method,
        "labels": model.labels,
        "window_s": model.window_s,
        "joints": model.joints,
        "orientations": model.orientations,
        "card": model.card,
    }


def _show(facts: Mapping[Any, Any], indent: str) -> None:
    """Plain values side by side, then each nested one as a table or a section of its own."""
    titled = {printable(name): value for name, value in facts.items()}
    shown = {name: value for name, value in titled.items() if value not in (None, [], {})}
    plain = {name: _text(value) for name, value in shown.items() if not _is_nested(value)}
    width = max(map(len, plain), default=0) + 2
    for name, text in plain.items():
        _print_wrapped(text, indent + name.ljust(width))
    for name, value in shown.items():
        if name in plain:
            continue
        print(f"\n{indent}{name}".rstrip())
        named = value if isinstance(value, Mapping) else dict(enumerate(value, 1))
        if all(_is_row(row) for row in named.values()):
            columns = list(dict.fromkeys(column for row in named.values() for column in row))
            rows = ([key, *(_text(row.get(c)) for c in columns)] for key, row in named.items())
            print_table(["", *columns], rows)
        else:
            _show(named, indent + "  ")


def _print_wrapped(text: str, start: str) -> None:
    width = max(shutil.get_terminal_size((100, 0)).columns - len(start), 30)
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    print(start + f"\n{' ' * len(start)}".join(lines))


def _is_nested(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, Mapping | list) or len(str(item)) > 40 for item in value)
    return isinstance(value, Mapping)


def _is_row(value: Any) -> bool:
    """Short enough for a line of a table."""
    return isinstance(value, Mapping) and all(len(_text(cell)) <= 40 for cell in value.values())


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else printable(value)
