import copy

import numpy as np
import pytest
import torch
from scipy.special import logit

from helpers import banded_data
from weaksound.models import torch_support
from weaksound.models.cnn import fast
from weaksound.models.cnn import model as cnn
from weaksound.models.cnn.batches import endless_batches, pad_with_noise
from weaksound.models.cnn.network import PaperNetwork
from weaksound.models.settings import CnnSettings


def test_the_layers_are_the_papers():
    network, heights = PaperNetwork(20), []
    for layer in network.convolutions:
        layer.register_forward_hook(lambda _layer, _inputs, maps: heights.append(maps.shape[1:]))
    assert network(torch.randn(2, 30, 40)).shape == (2, 20)
    assert heights == [(64, 40, 30), (64, 8, 30), (64, 2, 30)]
    convolutions, norms, dense = 25 * 64 * (1 + 64 + 64), 3 * 2 * 64, 65 * 64 + 65 * 20
    assert sum(p.numel() for p in network.parameters()) == convolutions + norms + dense


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("shape", [(3, 24, 40), (2, 4, 30), (1, 12, 64)])
def test_the_fast_path_gives_the_plain_outputs_gradients_and_statistics(shape, training):
    torch.manual_seed(0)
    plain, batch = PaperNetwork(5).train(training), torch.randn(shape) + 0.5
    plain.dropout.eval()
    for norm in plain.norms:
        for values in (norm.weight.data, norm.bias.data, norm.running_mean):
            values.normal_()
    rearranged = copy.deepcopy(plain)
    expected, found = plain(batch), fast.fast_forward(rearranged, batch)
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-3)
    (expected.square().sum() + found.square().sum()).backward()
    for ours, theirs in zip(rearranged.parameters(), plain.parameters(), strict=True):
        assert (ours.grad - theirs.grad).norm() < 2e-3 * theirs.grad.norm()
    for ours, theirs in zip(rearranged.buffers(), plain.buffers(), strict=True):
        if ours.is_floating_point():
            torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-4)


def test_fast_dropout_drops_half_and_keeps_the_mean():
    dropped = fast.dropout(torch.ones(100, 640))
    assert set(dropped.unique().tolist()) == {0, 2}
    assert dropped.mean() == pytest.approx(1, abs=0.02)


def test_batches_cover_each_epoch_with_clips_of_similar_length():
    lengths, waste = np.random.default_rng(0).integers(100, 1000, 200), {}
    for by_length in (True, False):
        stream = endless_batches(lengths, 4, np.random.default_rng(0), by_length=by_length)
        epoch = [next(stream) for _ in range(50)]
        assert sorted(np.concatenate(epoch)) == list(range(200))
        waste[by_length] = sum((lengths[rows].max() - lengths[rows]).sum() for rows in epoch)
    assert waste[True] < waste[False] / 4


def test_padding_has_the_training_statistics():
    data, _ = banded_data()
    model = cnn.Cnn(CnnSettings())
    model.calibrate(data.train.clips)
    frames = model.standardise(data.train.clips.frames)
    (row,) = pad_with_noise([frames], len(frames) + 20_000, np.random.default_rng(0))
    real, noise, varying = row[: len(frames)], row[len(frames) :], [3, 12, 21, 30]
    np.testing.assert_array_equal(real, frames)
    np.testing.assert_allclose(noise.mean(axis=0), real.mean(axis=0), atol=0.03)
    np.testing.assert_allclose(noise.std(axis=0)[varying], real.std(axis=0)[varying], atol=0.03)


def test_padding_to_the_longest_is_a_setting(monkeypatch):
    data, _ = banded_data()
    lengths = set()
    monkeypatch.setattr(cnn, "fast_forward", lambda net, x: lengths.add(x.shape[1]) or net(x))
    cnn.Trainer(cnn.Cnn(CnnSettings(padding="longest")), data.train, 0).train_until(40)
    assert len(lengths) == 1
    assert 0 <= lengths.pop() - data.train.clips.lengths.max() < 4


def test_bfloat16_gives_nearly_the_same_loss():
    data, _ = banded_data()
    full, half = (
        cnn.Trainer(cnn.Cnn(CnnSettings(precision=name)), data.train, 0).validate(data.validation)
        for name in ("float32", "bfloat16")
    )
    assert half != full
    assert half == pytest.approx(full, rel=0.02)


def test_training_stops_early_and_restores_the_best_weights(monkeypatch):
    data, _ = banded_data()
    losses, biases = iter([0.9, 0.5, 0.6, 0.7, 0.1]), []

    def validate(trainer, _validation):
        biases.append(trainer.network.head[2].bias.detach().numpy().copy())
        return next(losses)

    monkeypatch.setattr(cnn.Trainer, "validate", validate)
    model = cnn.Cnn(CnnSettings(validate_every=8, patience=16))
    assert [row["step"] for row in model.fit(data, 0)] == [8, 16, 24, 32]
    np.testing.assert_array_equal(model.weights["network.head.2.bias"], biases[1])


def test_inference_is_a_softmax_and_long_clips_go_in_pieces(monkeypatch):
    data, _ = banded_data(events=4)
    model, clips = cnn.Cnn(CnnSettings(max_segments=8)), data.train.clips.head(3)
    model.fit(data, 0)
    odds = np.exp(logit(model.tag(clips)))
    monkeypatch.setattr(torch_support, "_PIECE_FRAMES", 16)
    np.testing.assert_allclose(model.classify(clips), odds / odds.sum(axis=1)[:, None], rtol=1e-4)
