"""`emolex compare`"""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from emolex.transforms.analysis.comparison import Comparison

_DIFFERENCES_SHOWN = 15


@click.command()
@click.argument("a", metavar="A")
@click.argument("b", metavar="B")
@click.option("--output", metavar="PATH", help="Also write the figures, and every difference, as JSON.")
def compare(a: str, b: str, output: str | None) -> None:
    """Compare two lexicons, each a study, a csv or xlsx export, or an NRC-format file.

    Shows their overlap, their agreement on each emotion and the largest differences. For two
    studies it also shows how far each one's raters agree, as the paper does for "evokes" and
    "associated".
    """
    from emolex.cli.console import say
    from emolex.steps import compare as step

    compared = step.compare(a, b)
    if output:
        step.write_comparison(compared, output)
    comparison = compared.comparison
    unit, both = "entries" if comparison.level == "sense" else "words", comparison.overlap["both"]
    for side, source in compared.sources.items():
        size, simulated = comparison.overlap[side], " (simulated)" * bool(source["simulated"])
        say(
            f"{side.upper()}: {source['path']}{simulated}: {size:,} {unit}, {size - both:,} of them only here"
        )
    how = "sense by sense" if comparison.level == "sense" else "each as the union of its senses"
    say(f"In both: {both:,} {unit}, compared {how}." if both else "They have no word in common.")
    if comparison.not_compared:
        say(f"Only one has {', '.join(comparison.not_compared)}.")
    if comparison.categories:
        _show_categories(comparison)
        _show_differences(comparison, unit)
    if comparison.raters:
        _show_raters(comparison)


def _figure(value: float | None, style: str = ".2f") -> str:
    return "-" if value is None else format(value, style)


def _show_categories(comparison: "Comparison") -> None:
    from emolex.cli.console import show_table

    rows = (
        (
            *(row[name] for name in ("category", "both", "only_a", "only_b")),
            _figure(row["agreement"], ".1%"),
            _figure(row["cohen_kappa"]),
        )
        for row in comparison.categories
    )
    show_table(["Associated with", "In both", "Only in A", "Only in B", "Agree", "Cohen's kappa"], rows)


def _show_differences(comparison: "Comparison", unit: str) -> None:
    from emolex.cli.console import say, show_table

    if not comparison.differences:
        say(f"None of the {unit} in both differs.")
        return
    say(f"{len(comparison.differences):,} {unit} differ. The largest differences:")
    rows = (
        (
            f"{row['term']} ({row['sense']})" if row["sense"] else row["term"],
            ", ".join(row["only_a"]),
            ", ".join(row["only_b"]),
        )
        for row in comparison.differences[:_DIFFERENCES_SHOWN]
    )
    show_table(["Term", "Only in A", "Only in B"], rows)


def _show_raters(comparison: "Comparison") -> None:
    from emolex.cli.console import say, show_table
    from emolex.report.published import PAPER

    panels = " / ".join(_figure(comparison.raters[0][side]["raters"], ".1f") for side in "ab")
    say(f"Rater agreement, A / B, with {panels} raters an entry:")
    measures = (("all_agree", ".1%"), ("fleiss_kappa", ".2f"), ("krippendorff_alpha", ".2f"))
    paper = {row["category"]: PAPER["pilot"].get(row["category"], ()) for row in comparison.raters}
    in_paper = any(paper.values())
    rows = (
        (
            row["category"],
            *(" / ".join(_figure(row[side][name], style) for side in "ab") for name, style in measures),
            *[" / ".join(f"{share}%" for share in paper[row["category"]])] * in_paper,
        )
        for row in comparison.raters
    )
    show_table(["", "All agree", "Kappa", "Alpha", *["Paper"] * in_paper], rows)
    say("All agree and Fleiss's kappa are at two levels, and Krippendorff's alpha is ordinal.")
    if in_paper:
        say('Paper: all five agree, with "evokes" / "associated" (its Table 6).')
