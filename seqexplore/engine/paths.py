"""The word lists, vectors and encoders that grids name: found beside a file, and shared without folders."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from seqexplore.engine.storage.trial import Slot
from seqexplore.features.blocks.word_lists import files_in

Grids = dict[str, dict[str, list[Any]]]
Change = Callable[[str], str]


def with_paths(grids: Grids, changed: Change) -> Grids:
    return {
        learner: {name: [_changed(name, each, changed) for each in values] for name, values in grid.items()}
        for learner, grid in grids.items()
    }


def slots_with_paths(slots: Iterable[Slot], changed: Change) -> list[Slot]:
    return [slot._replace(params=setting_with_paths(slot.params, changed)) for slot in slots]


def setting_with_paths(params: Mapping[str, Any], changed: Change) -> dict[str, Any]:
    return {name: _changed(name, value, changed) for name, value in params.items()}


def beside(folder: Path, name: str) -> str:
    """What is not in the folder may be an encoder's name on the hub."""
    return str((folder / name).resolve()) if name and os.path.exists(folder / name) else name


def shortener(grids: Grids) -> Change:
    """Cuts a full path to its file's name, with only as many folders as tell it from the grids' others."""
    values = [(name, each) for grid in grids.values() for name in grid for each in grid[name]]
    paths = {Path(path).parts for name, value in values for path in _paths(name, value)}

    def shortened(path: str) -> str:
        parts = Path(path).parts
        for kept in range(1, len(parts) * os.path.isabs(path)):
            if not any(other[-kept:] == parts[-kept:] for other in paths - {parts}):
                return "/".join(parts[-kept:])
        return path

    return shortened


def _paths(parameter: str, value: Any) -> list[str]:
    if not isinstance(value, str) or parameter not in ("word_lists", "embeddings"):
        return []
    return files_in(value) if parameter == "word_lists" else [value]


def _changed(parameter: str, value: Any, changed: Change) -> Any:
    paths = _paths(parameter, value)
    return " + ".join(map(changed, paths)) if paths else value
