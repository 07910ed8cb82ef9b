"""`emolex init`"""

from typing import Any

import click

from emolex.cli.options import study_folder


@click.command()
@study_folder
@click.option("--language", metavar="L", default="en", show_default=True, help="A code such as de or pt-BR.")
@click.option(
    "--terms", "size", type=click.IntRange(1), metavar="N", help="Cut or fill the study to N entries."
)
@click.option("--list", metavar="PATH", help="Your own words to ask about, one on each line.")
@click.option("--thesaurus", metavar="PATH", help="Roget, a WordNet folder, a MyThes file, or a table.")
@click.option(
    "--ngrams", metavar="GLOB", multiple=True, help="N-gram files or tables of counts. May be repeated."
)
@click.option("--inquirer", metavar="PATH", help="The General Inquirer's spreadsheet.")
@click.option("--affect", metavar="PATH", help="The folder of WordNet-Affect's six lists.")
@click.option("--questions", metavar="a,b,c", help="Ask only these, such as word_choice,joy,fear.")
def init(folder: str, language: str, size: int | None, questions: str | None, **sources: Any) -> None:
    """Start a study: write a commented study.toml.

    With no source named, an English study uses Roget's thesaurus and the Web 1T counts, which are
    installed with emolex. Another language needs a thesaurus, and takes its counts from wordfreq.
    """
    from emolex.cli.console import say, suggest
    from emolex.schemas import layout
    from emolex.steps.init import init_study

    values: dict[str, Any] = {"language": language, "terms": {"size": size}}
    if questions is not None:
        values["questions"] = questions.lower().replace("color", "colour").replace(",", " ").split()
    study = init_study(folder, values, {name: paths for name, paths in sources.items() if paths})
    say(f"Wrote {study.path(layout.SETTINGS)}.")
    foreign = study.settings.base_language != "en"
    todo = "translate [wording]" if sources["thesaurus"] else "name a thesaurus and translate [wording]"
    suggest("terms", folder, after=f"{todo} in study.toml, then " if foreign else "")
