"""A package per stage: its Beam transforms in `composites`, and beside them its rules as plain functions.

The names below are the public ones. They are imported on first use, so that the rules need no Beam.
"""

import importlib
from typing import Any

_HOMES = {
    "analysis.composites": ("TallyBuild",),
    "answers.composites": ("Answers", "Bucket", "GroupByHit", "ReadAnswers"),
    "answers.reading": ("list_answer_files",),
    "audit.composites": ("DescribeBuild", "SummariseWorkers", "Workers", "WriteAssignments"),
    "batches": ("Summary",),
    "calibration.composites": ("Calibrate", "Calibrated", "CompareMethods"),
    "lexicon.composites": ("ApplyOverrides", "AssembleLexicon", "Consolidate", "Entries", "Lexicon"),
    "lexicon.overrides": ("read_overrides",),
    "quality.composites": ("Discarded", "FilterAssignments", "Filtered"),
    "terms.composites": ("CountNgrams", "SelectTerms", "TermCounts", "WriteTerms"),
    "terms.selection": ("Criteria", "Selection"),
    "thesaurus.reading": ("read_thesaurus",),
    "wiring": ("ReadTable", "WriteTable"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
