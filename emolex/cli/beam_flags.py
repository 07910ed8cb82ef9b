"""Checks Beam's flags without importing Beam, which takes longer than the whole of an idle run."""

import importlib.util
import re
from collections.abc import Sequence
from pathlib import Path


def beam_flag_names() -> set[str]:
    """Those quoted in the installed Beam's source, so there is no list to keep up. Empty if that moves."""
    spec = importlib.util.find_spec("apache_beam")
    if not spec or not spec.origin:
        return set()
    source = Path(spec.origin).parent / "options" / "pipeline_options.py"
    return set(re.findall(r"""["'](--[\w-]+)["']""", source.read_text("utf-8"))) if source.exists() else set()


def are_well_spelt(flags: Sequence[str]) -> bool:
    """Whether each word is a flag of Beam's, or the value after one. If not, only Beam can say."""
    names = beam_flag_names() if flags else set()
    return all(
        word.partition("=")[0] in names if word.startswith("-") else before in names
        for before, word in zip(["", *flags], flags, strict=False)
    )
