"""The plot of accuracy over the size of the dictionary."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from har_ros.evaluation.papers.posture_words import DICTIONARY_SIZES
from har_ros.evaluation.papers.scoring import TableCell
from har_ros.files import atomic_path


def write_plot(cells: Sequence[TableCell], path: Path, *, overwrite: bool = False) -> None:
    """Draw the `angles` table, a line for each column, in the format that the suffix names."""
    figure = Figure(figsize=(6, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    columns = dict.fromkeys(cell.column for cell in cells)
    for column, marker in zip(columns, "os^", strict=True):
        accuracies = [cell.ours for cell in cells if cell.column == column]
        axes.plot(DICTIONARY_SIZES, accuracies, marker=marker, label=column)
    axes.set(
        title="Posture bag on CAD-60, new person",
        xlabel="postures in the dictionary, k",
        ylabel="mean accuracy over the rooms (%)",
        xticks=DICTIONARY_SIZES,
    )
    axes.grid(alpha=0.3)
    axes.legend()
    with atomic_path(path, overwrite=overwrite) as scratch:
        figure.savefig(scratch)
