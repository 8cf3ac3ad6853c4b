"""What was decided about a file and why, and how its faults are worded."""

import warnings
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from seqexplore.core.errors import InputError

CHOSEN = "as you chose"


class Decision(NamedTuple):
    topic: str
    choice: str
    reason: str


class Candidate(NamedTuple):
    """A column that could be the label."""

    column: str
    points: int
    evidence: list[tuple[str, int]]  # each reason with its points, the strongest first


@dataclass
class ReadingNotes:
    name: str
    unit: str = "line"  # what places in this file are called
    decisions: dict[str, Decision] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # the layout, as the options would give it
    candidates: list[Candidate] = field(default_factory=list)  # the best first
    _notes: dict[str, None] = field(default_factory=dict)
    _tallies: dict[str, tuple[int, int]] = field(default_factory=dict)

    def decide(self, topic: str, choice: str, reason: str) -> None:
        self.decisions[topic] = Decision(topic, choice, reason)

    def note(self, text: str) -> None:
        self._notes[text] = None

    def warn(self, text: str) -> None:
        """A note that is too weighty to be missed by those who call `read`, which shows none."""
        self.note(text)
        warnings.warn(f"{self.name}: {text}", stacklevel=2)

    def tally(self, what: str, line: int, count: int = 1) -> None:
        """Count something that was skipped or tidied, so that it is not done in silence."""
        first, total = self._tallies.get(what, (line, 0))
        self._tallies[what] = (first, total + count)

    @property
    def notes(self) -> list[str]:
        tallies = [
            f"{what}: {count:,}, {'the first ' * (count > 1)}on {self.unit} {first:,}."
            for what, (first, count) in self._tallies.items()
        ]
        return [*self._notes, *tallies]

    def error(self, line: int | None, message: str) -> InputError:
        place = self.name if line is None else f"{self.name}, {self.unit} {line}"
        return InputError(f"{place}: {message}")
