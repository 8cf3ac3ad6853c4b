"""The reproductions, by the names that `seqexplore reproduce` takes."""

from collections.abc import Callable

from seqexplore.core.errors import InputError
from seqexplore.teaching.papers.beyond import beyond
from seqexplore.teaching.papers.claims import Reproduction
from seqexplore.teaching.papers.joshi_dietterich import bias_variance, nettalk, protein
from seqexplore.teaching.papers.nguyen_guo import ocr, pos

ALL = "all"  # the papers' own experiments
KERNELS = ("linear", "rbf", "poly")
REPRODUCTIONS: dict[str, Callable[..., Reproduction]] = {
    "ocr": ocr,
    "pos": pos,
    "nettalk": nettalk,
    "protein": protein,
    "bias-variance": bias_variance,
    "beyond": beyond,
}


def reproductions(name: str, kernel: str = "linear") -> list[Reproduction]:
    if name not in [*REPRODUCTIONS, ALL]:
        raise InputError(f"There is no experiment {name!r}. Use one of: {', '.join([*REPRODUCTIONS, ALL])}.")
    if kernel not in KERNELS:
        raise InputError(f"The kernel is {kernel!r}. Use one of: {', '.join(KERNELS)}.")
    names = [each for each in REPRODUCTIONS if each != "beyond"] if name == ALL else [name]
    if kernel != "linear" and "ocr" not in names:
        raise InputError(f"A kernel applies to ocr alone. Leave it out for {name}.")
    return [REPRODUCTIONS[each](kernel) if each == "ocr" else REPRODUCTIONS[each]() for each in names]
