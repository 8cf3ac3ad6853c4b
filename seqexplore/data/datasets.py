"""The named datasets: their registry, and loading one."""

from typing import Any
from weakref import WeakValueDictionary

from seqexplore.core.cache import BoundedCache
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.download import Progress, fetch
from seqexplore.data.named import (
    digits,
    four_cases,
    label_bias,
    nettalk,
    ocr,
    pos,
    protein,
    samples,
    typos,
    wnut,
)
from seqexplore.data.named.dataset import Dataset

DATASETS: dict[str, Dataset] = {
    "digits": digits.DATASET,
    "blotted-digits": digits.BLOTTED,
    "ocr": ocr.DATASET,
    "pos": pos.DATASET,
    "nettalk": nettalk.DATASET,
    "protein": protein.DATASET,
    "wnut": wnut.DATASET,
    "sample-tagging": samples.TAGGING,
    "sample-sounds": samples.SOUNDS,
    "sample-entities": samples.ENTITIES,
    "four-cases": four_cases.DATASET,
    "label-bias": label_bias.DATASET,
    "typos": typos.DATASET,
}
HANDWRITING, OFFLINE_HANDWRITING = "ocr", "blotted-digits"

_loaded: BoundedCache[Corpus] = BoundedCache()
# A corpus is known as a named dataset by its identity, so `load` gives the same one while anyone holds it.
_held: WeakValueDictionary[tuple[Any, ...], Corpus] = WeakValueDictionary()


def opening_data() -> str:
    """The data that the app opens on: Nguyen and Guo's handwriting, if that needs no download."""
    return HANDWRITING if DATASETS[HANDWRITING].is_local() else OFFLINE_HANDWRITING


def dataset_named(name: str) -> Dataset:
    if not isinstance(name, str) or name not in DATASETS:
        raise InputError(
            f"There is no dataset called {name!r}. Choose from {', '.join(DATASETS)}, "
            "or open a file of your own with read()."
        )
    return DATASETS[name]


def load(name: str, progress: Progress | None = None, **options: Any) -> Corpus:
    """Load a named dataset. One that is not bundled is downloaded and checked on first use.

    Parameters
    ----------
    name : str
        "digits", "blotted-digits", "ocr", "pos", "nettalk", "protein", "wnut", "sample-tagging",
        "sample-sounds", "sample-entities", or one of the generators "four-cases", "label-bias" and "typos".
    progress : callable, optional
        Called with a file's name, the bytes received and the bytes expected, in place of a download's
        text bar.
    **options
        A generator's settings, such as `noise`, `sequences` and `seed`. See docs/datasets.md.

    Returns
    -------
    Corpus
        Callers share it, so copy its lists before changing them.

    Examples
    --------
    >>> data = sx.load("four-cases", sequences=500, length=4)
    >>> len(data), len(data.y[0])
    (500, 4)
    """
    dataset = dataset_named(name)
    settings = dataset.checked(options)
    key = (name, *settings.items(), *(file.path for file in dataset.files))

    def build() -> Corpus:
        return _held.get(key) or dataset.build(*(fetch(file, progress) for file in dataset.files), **settings)

    corpus = _held[key] = _loaded.get(key, build)
    return corpus


def best_error(name: str, **options: Any) -> float:
    """Work out the least item error that any labeller can expect on a generated dataset.

    Parameters
    ----------
    name : str
        "four-cases" or "label-bias".
    **options
        The generator's settings, as for `sx.load`.

    Returns
    -------
    float
        A share of the items, from 0 to 1.

    Examples
    --------
    >>> round(sx.best_error("label-bias", noise=0.1), 3)
    0.1
    """
    dataset = dataset_named(name)
    if dataset.best_error is None:
        generated = ", ".join(other for other, each in DATASETS.items() if each.best_error)
        raise InputError(f"The best achievable error of {name} is unknown. It is known for: {generated}.")
    return dataset.best_error(**dataset.checked(options))
