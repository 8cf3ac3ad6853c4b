"""The named datasets: their registry, and loading one."""

from typing import Any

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

_CACHED_ITEMS = 4_000_000
_loaded: BoundedCache[Corpus] = BoundedCache(_CACHED_ITEMS, lambda corpus: corpus.X.n_items)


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
    return _loaded.get(key, lambda: dataset.build(*(fetch(f, progress) for f in dataset.files), **settings))


def best_error(name: str, **options: Any) -> float:
    """The least item error that any labeller can expect on a generated dataset."""
    dataset = dataset_named(name)
    if dataset.best_error is None:
        generated = ", ".join(other for other, each in DATASETS.items() if each.best_error)
        raise InputError(f"The best achievable error of {name} is unknown. It is known for: {generated}.")
    return dataset.best_error(**dataset.checked(options))
