"""A transformer and its tokeniser, turning words into vectors. Importing this needs the `neural` extra."""

import inspect
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import transformers

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.features.pretrained.pytorch import best_device, one_thread
from seqexplore.features.pretrained.sources import Source

_LONGEST_WINDOW = 512  # in pieces, even if the model takes more: attention costs the square of this
_FIRST_PIECES, _LAST_PIECES = 8, 4  # what is read of a longer word, such as a web address
_FEWEST_ROWS = 16  # BLAS multiplies fewer by another method, which rounds differently


class Network:
    def __init__(self, source: Source) -> None:
        folder, self.device = source.fetch(), best_device()
        safely = {"trust_remote_code": False, "local_files_only": True}
        try:
            with _quietly():
                # Without the space, RoBERTa would take every word for the continuation of the one before.
                self._tokeniser = transformers.AutoTokenizer.from_pretrained(
                    folder, add_prefix_space=True, split_special_tokens=True, **safely
                )
                config = transformers.AutoConfig.from_pretrained(folder, **safely)
                self._model = _loaded(folder, config).to(self.device).eval()
                self._before, self._after = self._special_pieces()
                # RoBERTa keeps two of its positions for padding.
                positions = getattr(config, "max_position_embeddings", math.inf) - 2
                longest = int(min(positions, self._tokeniser.model_max_length, _LONGEST_WINDOW))
                self.window = longest - len(self._before) - len(self._after)
                self.run(self.pieces(["a"])[0][None])
        except Exception as error:  # transformers has no one class for files that it cannot use
            reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:200].rstrip(".")
            raise InputError(
                f"The encoder {source.name} could not be loaded: {reason}. "
                "Fetch its files again, or choose a text encoder such as BERT or RoBERTa."
            ) from error

    def pieces(self, words: Sequence[str]) -> list[Array]:
        """Each word's pieces, of which there is at least one."""
        alone = [[word.encode(errors="replace").decode()] for word in words]  # half a surrogate pair is "?"
        found = self._tokeniser(alone, is_split_into_words=True, add_special_tokens=False, verbose=False)
        unknown = [self._tokeniser.unk_token_id or 0]
        return [
            np.array(ids[:_FIRST_PIECES] + ids[_FIRST_PIECES:][-_LAST_PIECES:] or unknown, np.int64)
            for ids in found["input_ids"]
        ]

    def run(self, windows: Array) -> Array:
        """(windows, pieces) to (windows, pieces, width). With no padding, a window's batch cannot matter."""
        count, length = windows.shape
        ids = np.hstack([np.tile(self._before, (count, 1)), windows, np.tile(self._after, (count, 1))])
        ids = np.tile(ids, (math.ceil(_FEWEST_ROWS / ids.size), 1))
        with one_thread(), torch.inference_mode():
            output = self._model(input_ids=torch.from_numpy(ids).to(self.device), output_hidden_states=True)
            # The lower layers know more of a word's form and the upper more of its sense, so all count.
            layers = output.hidden_states[1:]
            mean = sum(layers[1:], layers[0]) / len(layers)
            return mean[:count, len(self._before) :][:, :length].cpu().numpy()

    @property
    def threads(self) -> int:
        """How many batches to run at once."""
        return one_thread.usual if self.device == "cpu" else 1

    @property
    def batch_pieces(self) -> int:
        return 512 if self.device == "cpu" else 8192

    def _special_pieces(self) -> tuple[Array, Array]:
        """Those that the model expects before and after a sentence, such as [CLS] and [SEP]."""
        if len(self._tokeniser) <= len(self._tokeniser.all_special_ids):
            raise ValueError("its tokeniser's files are missing")
        found = self._tokeniser("a", return_special_tokens_mask=True)
        ids, own = np.array(found["input_ids"]), np.flatnonzero(np.array(found["special_tokens_mask"]) == 0)
        return ids[: own[0]], ids[own[-1] + 1 :]


def _loaded(folder: Any, config: Any) -> Any:
    kind = transformers.MODEL_MAPPING[type(config)]
    options = (
        {"add_pooling_layer": False} if "add_pooling_layer" in inspect.signature(kind).parameters else {}
    )
    model, report = kind.from_pretrained(
        folder,
        config=config,
        dtype=torch.float32,
        use_safetensors=True,
        local_files_only=True,
        attn_implementation="eager",  # a configuration could otherwise name a kernel to download
        output_loading_info=True,
        **options,
    )
    if report["missing_keys"]:  # transformers would fill them with random numbers
        raise ValueError(f"its weights lack {min(report['missing_keys'])}")
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    """Loading would list the weights that are left out on purpose, such as those of the head."""
    logging = transformers.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
