"""The recommended encoders, and whether this installation can run them."""

import os
from importlib.util import find_spec

from seqexplore.core.errors import InputError

# Chosen on validation data: see docs/neural.md.
ENCODERS = {
    "english": "distilbert/distilroberta-base",
    "multilingual": "distilbert/distilbert-base-multilingual-cased",
}


def offered_encoders() -> list[str]:
    """What a classroom's visitors may choose among. Any other name would make the server fetch or read it."""
    listed = os.environ.get("SEQEXPLORE_ENCODERS", ",".join(ENCODERS))
    return [name.strip() for name in listed.split(",") if name.strip()]


def missing_extra(what: str = "A pretrained encoder") -> str | None:
    """What to install, or None if it is there. This imports nothing."""
    if find_spec("torch") and find_spec("transformers"):
        return None
    return f'{what} needs PyTorch and transformers. In the checkout, run: pip install ".[neural]"'


def require_extra(what: str = "A pretrained encoder") -> None:
    if remedy := missing_extra(what):
        raise InputError(remedy)
