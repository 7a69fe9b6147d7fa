"""The settings and needs of `pretrained`."""

from pydantic import PositiveInt

from weaksound.core.section import Text
from weaksound.models.linear.settings import LinearSettings
from weaksound.models.registry import Cost, Entry, Form, register_model

_CODE = "weaksound.models.linear.model:LinearMil"


class PretrainedSettings(LinearSettings):
    """A Hugging Face name, a folder, or a plug-in's kind of feature; and how much of it to run."""

    encoder: Text = "openai/whisper-tiny"
    layers: PositiveInt | None = None


def _form(settings: PretrainedSettings, whole_recordings: bool) -> Form:
    options = {"encoder": settings.encoder, "layers": settings.layers}
    return Form(
        _CODE, "embedding", options, instead=settings.encoder, cross_validates=True, streams=True
    )


register_model(
    "pretrained",
    Entry(
        "Pretrained", _CODE, PretrainedSettings, "embedding", "optional", cost=Cost(0), form=_form
    ),
)
