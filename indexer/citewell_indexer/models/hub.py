"""Finds a model's files: in the models folder if one is set, and otherwise on the Hugging Face hub."""

from pathlib import Path

from citewell_indexer.errors import UnavailableError

_PROBE_SECONDS = 15


def model_file(model: str, name: str, models_dir: Path | None) -> Path:
    if models_dir is not None:
        path = models_dir / model / name
        if not path.is_file():
            raise UnavailableError(f"{path} is missing. Copy {name} there from the hub's {model}.")
        return path

    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return Path(cached)
    try:
        # The download itself would keep trying for half a minute on a closed network.
        get_hf_file_metadata(hf_hub_url(model, name), timeout=_PROBE_SECONDS)
        return Path(hf_hub_download(model, name))
    except Exception as error:  # The hub's client lets the errors of its HTTP library through.
        raise UnavailableError(
            f"{model} could not be downloaded from the model hub ({type(error).__name__}). "
            "Connect to huggingface.co once, or set CITEWELL_MODELS_DIR to a folder that holds it."
        ) from error
