"""The named datasets: their registry, and loading one."""

from typing import Any
from weakref import WeakValueDictionary

from seqexplore.core.cache import BoundedCache
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.download import Progress, fetch
from seqexplore.data.named import digits, four_cases, label_bias, nettalk, ocr, pos, protein, samples
from seqexplore.data.named.dataset import Dataset

DATASETS: dict[str, Dataset] = {
    "digits": digits.DATASET,
    "ocr": ocr.DATASET,
    "pos": pos.DATASET,
    "nettalk": nettalk.DATASET,
    "protein": protein.DATASET,
    "sample-tagging": samples.TAGGING,
    "sample-sounds": samples.SOUNDS,
    "four-cases": four_cases.DATASET,
    "label-bias": label_bias.DATASET,
}

_loaded: BoundedCache[Corpus] = BoundedCache()
# A corpus is known as a named dataset by its identity, so `load` gives the same one while anyone holds it.
_held: WeakValueDictionary[tuple[Any, ...], Corpus] = WeakValueDictionary()


def dataset_named(name: str) -> Dataset:
    if not isinstance(name, str) or name not in DATASETS:
        raise InputError(
            f"There is no dataset called {name!r}. Choose from {', '.join(DATASETS)}, "
            "or open a file of your own with read()."
        )
    return DATASETS[name]


def load(name: str, progress: Progress | None = None, **options: Any) -> Corpus:
    """A named dataset, downloaded and checked on first use. Callers share it, so copy before changing it.

    `progress(file_name, bytes_received, bytes_expected)` replaces the text bar of a download.
    `options` are a generator's settings, such as `noise`.
    """
    dataset = dataset_named(name)
    settings = dataset.checked(options)
    key = (name, *settings.items(), *(file.path for file in dataset.files))

    def build() -> Corpus:
        return _held.get(key) or dataset.build(*(fetch(file, progress) for file in dataset.files), **settings)

    corpus = _held[key] = _loaded.get(key, build)
    return corpus


def best_error(name: str, **options: Any) -> float:
    """The least item error that any labeller can expect on a generated dataset."""
    dataset = dataset_named(name)
    if dataset.best_error is None:
        generated = ", ".join(other for other, each in DATASETS.items() if each.best_error)
        raise InputError(f"The best achievable error of {name} is unknown. It is known for: {generated}.")
    return dataset.best_error(**dataset.checked(options))
