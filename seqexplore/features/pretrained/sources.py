"""Where an encoder's files are: in a folder, or on the Hugging Face hub. None of them is code or a pickle."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from seqexplore.core.disk.arrays import digest
from seqexplore.core.errors import DownloadError, InputError

_CONFIG = "config.json"
_WEIGHTS = "model*.safetensors"
_SMALL_FILES = (
    *(_CONFIG, "model.safetensors.index.json", "tokenizer.json", "tokenizer_config.json"),
    *("special_tokens_map.json", "added_tokens.json", "vocab.txt", "vocab.json", "merges.txt"),
    *("spm.model", "spiece.model", "sentencepiece.bpe.model"),
)
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Source:
    name: str
    revision: str  # the hub's commit, or a hash of a folder's files
    folder: Path  # for a hub's model, it may hold no more than the configuration yet
    on_hub: bool

    def config(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, RecursionError):
            if isinstance(config := json.loads((self.folder / _CONFIG).read_bytes()), dict):
                return config
        raise InputError(
            f"The encoder {self.name} has no readable {_CONFIG}. Give a model's name on the Hugging Face "
            "hub, or a folder that save_pretrained wrote."
        )

    def fetch(self) -> Path:
        """The folder, once all the files are in it."""
        is_whole = all((self.folder / name).exists() for name in ("model.safetensors", "tokenizer.json"))
        if self.on_hub and not is_whole:
            from huggingface_hub import snapshot_download

            # The weights come last, so that an interrupted download never passes for a whole one.
            for patterns in (list(_SMALL_FILES), [_WEIGHTS]):
                with _explained(self.name):
                    snapshot_download(self.name, revision=self.revision, allow_patterns=patterns)
        if not any(self.folder.glob(_WEIGHTS)):
            # Offline, the hub's client gives whatever part of a model it holds, and no error.
            if_offline = " If this machine is offline, try again when it is online." if self.on_hub else ""
            raise InputError(
                f"The encoder {self.name} has no model.safetensors here.{if_offline} Other formats of "
                "weights can run code, so they are not read: convert those with save_pretrained, or choose "
                "another encoder."
            )
        return self.folder


def locate(name: str, revision: str | None) -> Source:
    """A folder comes before a hub's model of the same name, as in transformers. It has only one revision."""
    with suppress(OSError, RuntimeError):  # a name too long for a path, or with an unknown ~user
        if name and (folder := Path(name).expanduser()).is_dir():
            return _in_folder(name, folder)
    if not _HUB_NAME.fullmatch(name) or not _COMMIT.fullmatch(revision or "0" * 40):
        raise InputError(
            f"There is no encoder's folder {name!r}. Give a folder, or a model's name on the Hugging Face "
            "hub, such as distilbert/distilroberta-base."
        )
    config = _hub_config(name, revision)
    return Source(name, config.parent.name, config.parent, on_hub=True)


def _in_folder(name: str, folder: Path) -> Source:
    files = sorted({file for pattern in (*_SMALL_FILES, _WEIGHTS) for file in folder.glob(pattern)})
    try:
        found = digest([(file.name, _hashed(file.resolve(), *_stamp(file))) for file in files])
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}). Copy it again.") from error
    return Source(name, found, folder.absolute(), on_hub=False)


def _stamp(file: Path) -> tuple[int, int]:
    return file.stat().st_size, file.stat().st_mtime_ns


@lru_cache(maxsize=256)
def _hashed(file: Path, size: int, changed: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _hub_config(name: str, revision: str | None) -> Path:
    """The copy on this machine comes first, so that results do not change when the hub's model does."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _explained(name):
        held = try_to_load_from_cache(name, _CONFIG, revision=revision)
        return Path(held if isinstance(held, str) else hf_hub_download(name, _CONFIG, revision=revision))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the disk's
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        if status in (401, 403, 404) or type(error).__name__ == "HFValidationError":
            raise DownloadError(
                f"There is no folder {name}, and the Hugging Face hub offers no such encoder. Check the "
                "name. For a private or gated model, run: hf auth login"
            ) from error
        reason = getattr(error, "strerror", None) or "the Hugging Face hub cannot be reached"
        raise DownloadError(
            f"The encoder {name} is not on this machine, and could not be fetched: {reason}. Try again when "
            f"online. Or run `hf download {name} --local-dir FOLDER` elsewhere, and give that folder."
        ) from error
