"""The visitor's own data, as the sidebar offers it."""

from typing import Any

from seqexplore.engine.source import Source
from seqexplore.ui.session.uploads import Upload, uploads_of
from seqexplore.ui.session.visitor import visitor_id


def titles_of(uploads: dict[str, Upload]) -> dict[str, str]:
    """A later upload of the same file name gets a number."""
    seen: list[str] = []
    titles = {}
    for name, upload in reversed(uploads.items()):
        seen.append(upload.title)
        titles[name] = upload.title + (f" ({count})" if (count := seen.count(upload.title)) > 1 else "")
    return dict(reversed(titles.items()))


def uploaded_sources() -> dict[str, tuple[str, Source]]:
    """A title and a source for each of the visitor's uploads, by its name in URLs."""
    uploads = uploads_of(visitor_id())
    return {name: (title, uploads[name].source) for name, title in titles_of(uploads).items()}


def template_of(name: str) -> dict[str, Any]:
    """The feature parameters that the visitor chose for an upload."""
    upload = uploads_of(visitor_id()).get(name)
    return {} if upload is None else upload.template
