"""The recommended encoders, and whether this installation can run them."""

from importlib.util import find_spec

from seqexplore.core.errors import InputError

# Chosen on validation data: see docs/neural.md.
ENCODERS = {
    "english": "distilbert/distilroberta-base",
    "multilingual": "distilbert/distilbert-base-multilingual-cased",
}


def missing_extra(what: str = "A pretrained encoder") -> str | None:
    """What to install, or None if it is there. This imports nothing."""
    if find_spec("torch") and find_spec("transformers"):
        return None
    return f'{what} needs PyTorch and transformers. In the checkout, run: pip install ".[neural]"'


def require_extra(what: str = "A pretrained encoder") -> None:
    if remedy := missing_extra(what):
        raise InputError(remedy)
