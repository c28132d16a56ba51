"""What a command may write over."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from har_ros.errors import HarError
from har_ros.files import check_not_input, check_writable
from har_ros.recordings import Recording

#: Kinds of output: a title, the extensions, and bytes near the start under any other name.
MODEL = ("a model", (".npz",), b"model.json")
REPORT = ("a report", (".html", ".htm"), b"<!doctype html>")


def inputs_of(args: argparse.Namespace, recordings: Iterable[Recording]) -> list[Path]:
    """The files that a command reads: recordings, their labels and the model."""
    model = getattr(args, "model", None)
    files = [file for recording in recordings for file in recording.source_files()]
    return [*files, Path(model)] if model else files


def check_output(
    path: Path,
    kind: tuple[str, tuple[str, ...], bytes],
    args: argparse.Namespace,
    recordings: Iterable[Recording],
) -> None:
    """Refuse an output before any long work: an input, another kind of file, or one unasked."""
    check_not_input([path], inputs_of(args, recordings))
    title, suffixes, mark = kind
    if path.is_file() and path.suffix.lower() not in suffixes:
        with path.open("rb") as file:
            start = file.read(64).lower()
        if start and mark not in start:
            raise HarError(
                f"{path} exists and is not {title}, so it is not replaced even with --force; "
                "choose another name"
            )
    check_writable(path, overwrite=args.force)
