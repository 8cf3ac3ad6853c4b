"""The visitor's own data, as the sidebar offers it."""

from typing import Any

from seqexplore.experiments.source import Source


def uploaded_sources() -> dict[str, tuple[str, Source]]:
    """A title and a source for each of the visitor's uploads, by its name in URLs."""
    return {}


def template_of(name: str) -> dict[str, Any]:
    """The feature parameters that the visitor chose for an upload."""
    return {}
