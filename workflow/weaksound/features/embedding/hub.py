"""Downloading an encoder from Hugging Face."""

from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError

from weaksound.core.errors import InputError
from weaksound.features.named.table import NAMED_ENCODERS

# The main weights only: a repository may hold them again as model.fp32-00001-of-00002.safetensors.
_FILES = [
    "config.json",
    "preprocessor_config.json",
    "processor_config.json",
    "model.safetensors",
    "model.safetensors.index.json",
    "model-*-of-*.safetensors",
    "model.safetensors-*-of-*.safetensors",
]


def download(name: str, revision: str | None) -> Path:
    """Return the folder of a repository's files, in the hub's own cache."""
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    except GatedRepoError:
        raise InputError(
            f"pretrained.encoder: '{name}' is gated; ask for access on its Hugging Face page, and "
            "then run hf auth login, or set HF_TOKEN"
        ) from None
    except RevisionNotFoundError:
        raise InputError(
            f"pretrained.revision: '{name}' has no branch, tag or commit '{revision}'; correct it"
        ) from None
    except RepositoryNotFoundError:
        cause = "it has no such repository, or a private one that needs hf auth login"
    except Exception as error:  # the hub's own, and those of its HTTP library
        cause = str(error).strip().partition("\n")[0]
    raise InputError(
        f"pretrained.encoder: '{name}' is no folder and no plug-in's kind of feature, and Hugging "
        f"Face did not supply it ({cause}). Correct it, give a folder with a copy, choose one of "
        f"{', '.join(NAMED_ENCODERS)}, or set models: [mil], which needs no download"
    )
