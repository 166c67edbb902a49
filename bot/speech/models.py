"""Finds the Whisper model that `speech.model` names, and fetches it. Needs the extra `voice`."""

from pathlib import Path

from faster_whisper.utils import _MODELS, download_model
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError

_WEIGHTS = "model.bin"
_FILES = (_WEIGHTS, "config.json", "tokenizer.json", "vocabulary.*")


def folder_of(model: str) -> Path | None:
    """Return the model's folder, or None if it must be fetched. Uses no network.

    Raises `ValueError` for an unknown name, or a folder that holds no model.
    """
    is_folder = Path(model).is_absolute()
    try:
        folder = Path(model if is_folder else download_model(model, local_files_only=True))
    except LocalEntryNotFoundError:
        return None
    missing = [name for name in _FILES if not any(folder.glob(name))]
    if missing and is_folder:
        raise ValueError(f"{folder} lacks {', '.join(missing)}")
    return None if missing else folder


def fetch(model: str, progress_bar: type | None = None) -> Path:
    # `download_model` hides its progress, so the large file is fetched first.
    hf_hub_download(_MODELS.get(model, model), _WEIGHTS, tqdm_class=progress_bar)
    return Path(download_model(model))
