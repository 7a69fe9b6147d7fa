"""Long noisy recordings with a few tones in each, and small encoders with random weights."""

from pathlib import Path

import numpy as np
import pandas as pd

from helpers import PITCHES, build, settings_with, tone, write_audio
from weaksound.study.plan import RunKey

FIELD_RATE = 16_000
TONE_SECONDS = 0.5


def scene(events, seconds, seed, rate=FIELD_RATE):
    """Noise, with a tone at each (onset, label)."""
    samples = 0.004 * np.random.default_rng(seed).standard_normal(round(seconds * rate))
    for onset, label in events:
        sound = tone(PITCHES[label], TONE_SECONDS, rate, seed)
        samples[round(onset * rate) :][: len(sound)] += sound
    return samples.astype(np.float32)


def write_field(folder, count=40, seconds=12, kept=1.0, names=None):
    """Write recordings/, truth.tsv and tags.csv, which keeps a share of the tags.

    Return the overlay, and the true events. `names` renames classes.
    """
    rng, rows, tags = np.random.default_rng(0), [], []
    for number in range(count):
        labels = rng.choice(list(PITCHES), number % 3, replace=False)
        onsets = rng.permutation([0.1, 0.55]) * seconds + rng.uniform(0, 0.25 * seconds, 2)
        events, name = list(zip(onsets.round(2), labels, strict=False)), f"{number}.wav"
        write_audio(folder / "recordings" / name, scene(events, seconds, number), FIELD_RATE)
        events = [(onset, (names or {}).get(label, label)) for onset, label in events]
        rows += [(name, at, at + TONE_SECONDS, label) for at, label in events] or [
            (name, None, None, None)
        ]
        tags.append((name, "|".join(label for _, label in events if rng.random() < kept)))
    truth = pd.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])
    truth.to_csv(folder / "truth.tsv", sep="\t", index=False)
    pd.DataFrame(tags, columns=["filename", "tags"]).to_csv(folder / "tags.csv", index=False)
    entry = {"source": "recordings", "tags": "tags.csv"}
    overlay = {"corpus": "mine", "corpora": {"mine": entry}, "models": ["mil"]}
    return overlay | {"mil": {"dimensions": 48}}, truth.dropna()


def write_season(folder, files=6, seconds=8):
    """Write an archive of two sites. Each file has one tone, and ends 2 s or more into an hour."""
    for number in range(files):
        event = 1 + number % 5, list(PITCHES)[number % 3]
        path = folder / ("001", "marsh")[number % 2] / f"202405{1 + number:02}_055954.WAV"
        write_audio(path, scene([event], seconds, 100 + number), FIELD_RATE)


def report(overlay):
    """Build a tagged corpus's models and tables, and return its settings and their folder."""
    build(overlay, "reports/tagging.csv", *map(RunKey, settings_with(overlay).models))
    return settings_with(overlay), Path("results/mine/reports")


def write_encoder(folder, family, seed=0):
    """Save a model of two narrow layers as transformers does, and return it with its front end."""
    import torch
    import transformers as hf

    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    if family == "whisper":
        widths = {"d_model": 16, "encoder_ffn_dim": 32, "decoder_ffn_dim": 8}
        depths = {"encoder_layers": 2, "decoder_layers": 1, "max_source_positions": 128}
        heads = {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
        config = hf.WhisperConfig(**widths, **depths, **heads, init_std=0.2)
        model, front = hf.WhisperForConditionalGeneration(config), hf.WhisperFeatureExtractor()
    elif family == "wav2vec2":
        config = hf.Wav2Vec2Config(**sizes, intermediate_size=32, conv_dim=[8] * 7)
        model, front = hf.Wav2Vec2ForCTC(config), hf.Wav2Vec2FeatureExtractor()
    else:
        config = hf.ASTConfig(**sizes, intermediate_size=32, max_length=254)
        model, front = hf.ASTForAudioClassification(config), hf.ASTFeatureExtractor(max_length=254)
        torch.nn.init.normal_(model.base_model.embeddings.position_embeddings)
    model.save_pretrained(folder)
    front.save_pretrained(folder)
    return model.eval(), front
