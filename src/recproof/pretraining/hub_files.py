"""Fetch the files of a Hugging Face model, named `owner/model` or `owner/model@revision`."""

import re
from pathlib import Path

from recproof.core.errors import RecproofError

TOKENIZER = "tokenizer.json"
_COMMIT_PATTERN = r"[0-9a-f]{40}"


class MissingFileError(RecproofError):
    """The model exists, but lacks a file."""


def fetch_model_file(model: str, file_name: str) -> Path:
    """Return the file's path in the Hugging Face cache. Only a cache miss uses the network."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    name, _, revision = model.partition("@")
    try:
        cached_path = try_to_load_from_cache(name, file_name, revision=revision or None)
        if isinstance(cached_path, str):
            return Path(cached_path)
        # Any other value than None records that the file does not exist.
        if cached_path is None:
            return Path(hf_hub_download(name, file_name, revision=revision or None))
    except errors.RemoteEntryNotFoundError:
        pass
    except (OSError, ValueError, errors.HfHubHTTPError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise RecproofError(
            f"word_model: '{model}' is not a directory or a cached model, and the download of its "
            f"{file_name} from Hugging Face failed. Check the name, the network and "
            f"HF_HUB_OFFLINE, and set HF_TOKEN for a private model. ({reason})"
        ) from None
    raise MissingFileError(
        f"word_model: '{model}' has no {file_name}. A model needs {TOKENIZER} and safetensors "
        "weights. Pickled weights are not read."
    )


def pin_revision(model: str) -> str:
    """Return `name@commit`. A branch or tag resolves to its cached commit, if there is one."""
    name, _, revision = model.partition("@")
    if re.fullmatch(_COMMIT_PATTERN, revision):
        return model
    # The cache names a snapshot's directory after its commit.
    return f"{name}@{fetch_model_file(model, TOKENIZER).parent.name}"
