"""Getting an encoder from a folder that transformers saved, or from a hub on loopback."""

import json
import threading
from pathlib import Path

import pytest
import transformers
from huggingface_hub import constants

from field import write_encoder
from helpers import run_jobs, settings_with
from mock_hub import Hub, commit_of
from weaksound.core.errors import InputError
from weaksound.features.embedding.checkpoint import fetch_encoder
from weaksound.features.embedding.pooled import PooledFrames
from weaksound.features.kinds import make_extractor
from weaksound.features.weights import digest_weights, read_encoder
from weaksound.study.steps import features

NAME, INDEX = "some/encoder", "model.safetensors.index.json"


@pytest.fixture
def hub(here, monkeypatch):
    with Hub(here / "hub") as hub:
        address = f"http://127.0.0.1:{hub.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(here / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        yield hub
        hub.shutdown()


def digest(encoder, **options):
    return digest_weights(fetch_encoder(encoder=str(encoder), layers=None, **options))


def write_shards(folder, family="whisper"):
    """Save an encoder in shards, and return the shard of each weight."""
    model, _ = write_encoder(folder, family)
    (folder / "model.safetensors").unlink()
    model.save_pretrained(folder, max_shard_size="4KB")
    return json.loads((folder / INDEX).read_text())["weight_map"]


@pytest.mark.parametrize("family", ["whisper", "wav2vec2"])
def test_a_processor_of_transformers_5_gives_the_same_encoder(hub, family):
    _, front = write_encoder(folder := hub.folder / "main", family)
    expected = digest(folder)
    (folder / "preprocessor_config.json").unlink()
    with pytest.raises(InputError, match="lacks a readable preprocessor_config.json or processor_"):
        digest(folder)
    if family == "whisper":
        processor = transformers.WhisperProcessor(front, transformers.WhisperTokenizer())
    else:
        Path("vocab.json").write_text('{"<pad>": 0}')
        tokenizer = transformers.Wav2Vec2CTCTokenizer("vocab.json")
        processor = transformers.Wav2Vec2Processor(front, tokenizer)
    processor.save_pretrained(folder)
    assert not (folder / "preprocessor_config.json").exists()
    assert digest(folder) == digest(NAME) == expected


def test_only_the_main_weights_are_downloaded_or_read(hub):
    write_encoder(folder := hub.folder / "main", "whisper")
    expected = digest(folder)
    # What openai/whisper-large-v3 also holds.
    others = [f"model.fp32-0000{number}-of-00002.safetensors" for number in (1, 2)]
    others += ["model.safetensors.index.fp32.json", "pytorch_model.bin", "flax_model.msgpack"]
    for name in others:
        (folder / name).write_text(name)
    assert digest(NAME) == digest(folder) == expected
    assert set(hub.downloaded) == {"config.json", "preprocessor_config.json", "model.safetensors"}


def test_weights_in_shards_or_under_another_name_give_the_same_encoder(hub, here):
    write_encoder(whole := here / "whole", "whisper")
    expected = digest(whole)
    (whole / "model.safetensors").rename(whole / "mine.safetensors")
    shard_of = write_shards(hub.folder / "main")
    assert digest(whole) == digest(NAME) == expected
    (hub.folder / "main" / shard_of["model.decoder.embed_tokens.weight"]).unlink()
    assert digest(hub.folder / "main") == expected


def test_a_missing_shard_is_named(hub):
    shard = write_shards(folder := hub.folder / "main")["model.encoder.conv1.weight"]
    (folder / shard).unlink()
    for encoder in (NAME, folder):
        with pytest.raises(InputError, match=f"{encoder} lacks the shard {shard}"):
            digest(encoder)


@pytest.mark.parametrize("family", ["whisper", "wav2vec2"])
def test_without_an_index_a_missing_shard_shows_in_the_weights(here, family):
    shard_of = write_shards(here, family)
    name = min(name for name in shard_of if "encoder.layers.0." in name)
    for file in (INDEX, shard_of[name]):
        (here / file).unlink()
    with pytest.raises(InputError, match=r"lack \S+; if they come in shards, one is missing"):
        PooledFrames(fetch_encoder(encoder=".", layers=None), "cpu")


def test_each_refusal_of_the_hub_gives_its_cause(hub):
    write_encoder(hub.folder / "main", "whisper")
    with pytest.raises(InputError, match="no such repository, or a private one"):
        digest("some/other")
    with pytest.raises(InputError, match="pretrained.revision: .* no branch, tag or commit 'v9'"):
        digest(NAME, revision="v9")
    hub.is_gated = True
    with pytest.raises(InputError, match="'some/encoder' is gated; ask for access.*HF_TOKEN"):
        digest(NAME)


def test_a_revision_is_fetched_into_features_of_its_own(hub):
    for seed, revision in enumerate(("main", "v1")):
        write_encoder(hub.folder / revision, "whisper", seed)

    def fetched(revision):
        study = settings_with({"pretrained": {"encoder": NAME, "revision": revision}})
        (kind,) = study.feature_kinds("pretrained", whole_recordings=True)
        job = features.fetch_encoder(study, kind)
        assert run_jobs([job]) == ["fetch_encoder"]
        weights = read_encoder(job.products[0])
        spec = study.feature_spec(kind) | {"sample_rate": 16_000, "fmax": 7200}
        return make_extractor(spec, weights).fingerprint

    assert fetched(None) == digest(hub.folder / "main")
    assert fetched("v1") == fetched(commit_of("v1")) == digest(hub.folder / "v1")
    with pytest.raises(InputError, match="pretrained.revision: .* is a folder"):
        digest(hub.folder / "v1", revision="v1")


def test_a_folder_may_have_the_name_of_the_features(here):
    write_encoder(here / "embedding", "whisper")
    study = settings_with({"pretrained": {"encoder": "embedding"}})
    (kind,) = study.feature_kinds("pretrained", whole_recordings=True)
    job = features.fetch_encoder(study, kind)
    job.execute()
    assert digest_weights(read_encoder(job.products[0])) == digest("embedding")


def test_the_default_features_keep_the_name_of_their_folder():
    kinds = settings_with({}).feature_kinds("pretrained", whole_recordings=True)
    assert kinds == ["embedding-a9d9e288"]
