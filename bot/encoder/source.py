"""Where an encoder comes from, where its prepared copy is kept, and whether one can run here."""

import hashlib
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import platformdirs

DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.bpe.model"
WEIGHTS = "model.safetensors"

_DEFAULT_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_DEFAULT_SHA256 = {
    CONFIG: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    SENTENCEPIECE: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
}
# Raise it whenever preparing or running the encoder gives other vectors.
_FORMAT = 1
# Raise it whenever the prepared files change but the vectors, which databases hold, do not.
_LAYOUT = "2"


class EncoderError(Exception):
    """The encoder cannot be loaded. The message says why, in one line."""


def require_runtime() -> None:
    """Raises `EncoderError` if onnxruntime is not installed."""
    if find_spec("onnxruntime") is None:
        raise EncoderError(
            "onnxruntime is not installed, and exists only for 64-bit Linux with glibc and for"
            ' Apple silicon from macOS 14; set learning.encoder to "none" to hide this message'
        )


@dataclass(frozen=True, slots=True)
class Source:
    """The model that `learning.encoder` names."""

    setting: str
    """An absolute folder, or a model on the hub as `owner/name` or `owner/name@revision`."""

    @property
    def folder(self) -> Path | None:
        return Path(self.setting) if Path(self.setting).is_absolute() else None

    @property
    def repository(self) -> str:
        return self.setting.partition("@")[0]

    @property
    def revision(self) -> str:
        pinned = _DEFAULT_REVISION if self.repository == DEFAULT else "main"
        return self.setting.partition("@")[2] or pinned

    def sha256_of(self, file: str) -> str | None:
        """The file's expected checksum. Only the default model has known ones."""
        known = (self.repository, self.revision) == (DEFAULT, _DEFAULT_REVISION)
        return _DEFAULT_SHA256[file] if known else None

    def prepared_folder(self) -> Path:
        """The cache folder of the converted model. Its name changes whenever the model does."""
        identity: list[object] = [_FORMAT, self.repository, self.revision]
        for file in (
            (self.folder / name for name in (CONFIG, TOKENIZER, WEIGHTS)) if self.folder else ()
        ):
            try:
                identity += [file.stat().st_size, file.stat().st_mtime_ns]
            except OSError as error:
                raise EncoderError(f"{file}: {error.strerror}") from None
        key = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        return platformdirs.user_cache_path("gemerkt", appauthor=False) / "encoders" / _LAYOUT / key
