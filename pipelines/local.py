"""What a run on Beam's local runner, with its one worker, needs to be quick and small."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from apache_beam.runners.worker import statesampler

from emolex.transforms import spill


class _PromptSampler(statesampler.StateSampler):
    """A stage ends only once Beam's timing thread wakes, which by default is up to a fifth of it later."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args, sampling_period_ms=4)  # type: ignore[misc]


@contextmanager
def in_this_process() -> Iterator[None]:
    vars(statesampler)["StateSampler"] = _PromptSampler  # Beam has no option for it.
    try:
        with spill.to_disk():
            yield
    finally:
        vars(statesampler)["StateSampler"] = _PromptSampler.__base__
