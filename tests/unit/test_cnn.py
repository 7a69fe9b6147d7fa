import copy

import numpy as np
import pytest
import torch
from scipy.special import expit, logit
from sklearn.metrics import log_loss, roc_auc_score

from helpers import banded_data
from weaksound.models.cnn import fast, network, trainer
from weaksound.models.cnn import model as cnn
from weaksound.models.cnn.batches import endless_batches
from weaksound.models.cnn.inputs import Inputs
from weaksound.models.cnn.network import PaperNetwork
from weaksound.models.cnn.schedule import Schedule
from weaksound.models.cnn.spec import CnnSettings
from weaksound.models.shared.ranking import mean_auc


def test_the_layers_are_the_papers():
    paper, heights = PaperNetwork(20), []
    for layer in paper.convolutions:
        layer.register_forward_hook(lambda _layer, _inputs, maps: heights.append(maps.shape[1:]))
    assert paper(torch.randn(2, 30, 40)).shape == (2, 20)
    assert heights == [(64, 40, 30), (64, 8, 30), (64, 2, 30)]
    convolutions, norms, dense = 25 * 64 * (1 + 64 + 64), 3 * 2 * 64, 65 * 64 + 65 * 20
    assert sum(p.numel() for p in paper.parameters()) == convolutions + norms + dense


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
    expected, found = plain(batch), rearranged.head(fast.fast_pool(rearranged, batch))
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


def inputs_of(clips, recipe):
    settings = CnnSettings(recipe=recipe)
    return Inputs(settings, Inputs.statistics(settings, clips))


def test_the_papers_input_is_the_magnitudes_times_one_factor():
    clips = banded_data()[0].train.clips
    factors = inputs_of(clips, "paper")(clips[0]) / clips[0]
    np.testing.assert_allclose(factors, factors[0, 0], rtol=1e-5)


@pytest.mark.parametrize("recipe", ["ours", "paper"])
def test_padding_has_the_training_statistics(recipe):
    clips = banded_data()[0].train.clips
    inputs = inputs_of(clips, recipe)
    frames = inputs(clips.frames)
    (row,) = inputs.padded([clips.frames], len(frames) + 20_000, np.random.default_rng(0))
    real, noise, varying = row[: len(frames)], row[len(frames) :], [3, 12, 21, 30]
    np.testing.assert_array_equal(real, frames)
    np.testing.assert_allclose(noise.mean(axis=0), real.mean(axis=0), atol=0.03)
    np.testing.assert_allclose(noise.std(axis=0)[varying], real.std(axis=0)[varying], atol=0.03)


def start(train, **settings):
    return cnn.Cnn(CnnSettings(**settings)).start(train, seed=0)


@pytest.mark.parametrize("settings", [{"padding": "longest"}, {"recipe": "paper"}])
def test_padding_to_the_longest_is_a_setting_and_the_papers_way(monkeypatch, settings):
    data, _ = banded_data()
    lengths = set()
    monkeypatch.setattr(
        trainer, "fast_pool", lambda net, x: lengths.add(x.shape[1]) or fast.fast_pool(net, x)
    )
    start(data.train, **settings).train_until(40)
    assert len(lengths) == 1
    assert 0 <= lengths.pop() - data.train.clips.lengths.max() < 4


def test_bfloat16_gives_nearly_the_same_loss(monkeypatch):
    monkeypatch.setattr(network, "DROPOUT", 0)  # the two paths draw other masks
    monkeypatch.setattr(fast, "dropout", lambda maps: maps)
    data, _ = banded_data()
    full, half = (
        log_loss(
            data.validation.labels.ravel(),
            expit(start(data.train, precision=name).logits(data.validation.clips)).ravel(),
        )
        for name in ("float32", "bfloat16")
    )
    assert half != full
    assert half == pytest.approx(full, rel=0.02)


def test_the_head_starts_centred_on_the_tags_frequencies():
    torch.manual_seed(0)
    paper, pooled, frequency = PaperNetwork(3), torch.rand(50, 64), torch.tensor([0.1, 0.5, 0.7])
    paper.prepare(lambda: pooled, frequency)
    torch.testing.assert_close(paper.head(pooled).mean(dim=0).sigmoid(), frequency)


def test_the_average_weights_each_update_by_its_share_of_the_run():
    run, expected = start(banded_data()[0].train), 0
    for update in range(1, 21):
        run.train_until(4 * update)
        latest = torch.cat([run.network.head[2].bias.detach(), run.network.norms[1].running_var])
        expected += min(1, 8 / update) * (latest - expected)
    average = torch.cat([run.kept.head[2].bias, run.kept.norms[1].running_var])
    torch.testing.assert_close(average, expected)
    assert not torch.allclose(average, latest)


def test_the_papers_recipe_starts_from_plain_weights_and_keeps_no_average():
    run = start(banded_data()[0].train, recipe="paper")
    torch.manual_seed(0)
    torch.testing.assert_close(run.network.state_dict(), PaperNetwork(4).state_dict())
    run.train_until(48)
    torch.testing.assert_close(run.kept.head.state_dict(), run.network.head.state_dict())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
@pytest.mark.parametrize("loss", ["bce", "masked", "lq"])
def test_replayed_updates_equal_plain_ones(monkeypatch, loss):
    monkeypatch.setattr(network, "DROPOUT", 0)  # a graph draws other masks
    train = banded_data()[0].train

    def losses():
        run = cnn.Cnn(CnnSettings(loss=loss), "cuda").start(train, seed=0)
        return [run.train_until(goal) for goal in (40, 80, 120)]

    replayed = losses()
    monkeypatch.setattr(
        trainer, "Replayed", lambda update, _: lambda *parts: update(*(p.cuda() for p in parts))
    )
    assert replayed == pytest.approx(losses(), rel=0.02)
    assert replayed[2] < replayed[1] < replayed[0]


def checks_of(score, segments, **settings):
    schedule, seen = Schedule(CnnSettings(**settings), segments), []
    while not schedule.finished:
        seen.append(schedule.next_check())
        schedule.record(seen[-1], score(seen[-1]))
    return seen[-1], schedule.converged


def test_patience_and_cap_grow_with_the_training_set():
    assert checks_of(lambda seen: 0.9, 50) == (2000, True)
    assert checks_of(lambda seen: 0.9, 50, recipe="paper") == (6000, True)
    assert checks_of(lambda seen: 0.9, 12_000) == (14_000, True)
    assert checks_of(lambda seen: 0.5 + seen / 1e5, 50) == (31_200, False)
    assert checks_of(lambda seen: 0.5 + seen / 8e5, 12_000) == (318_000, False)


def test_the_outlook_says_where_training_would_stop():
    schedule = Schedule(CnnSettings(patience=100, max_segments=250), 50)
    said = []
    for seen, auc in [(50, 0.6), (100, 0.6), (150, 0.6), (200, 0.7), (250, 0.7)]:
        schedule.record(seen, auc)
        said.append(schedule.outlook())
    assert said == [
        "stops in about 100 more unless the AUC reaches 0.6030, and by 250 at the latest",
        "stops in about 50 more unless the AUC reaches 0.6030, and by 250 at the latest",
        "converged, with no gain since 50",
        "stops in 50 more, at the cap",
        "stopped at the cap, before converging",
    ]


def loss_of(chances, tags, **settings):
    logits = torch.tensor(chances).logit().requires_grad_()
    loss = cnn.Cnn(CnnSettings(**settings)).loss(logits, torch.tensor(tags).float())
    return loss.item(), torch.autograd.grad(loss, logits)[0].numpy()


def test_the_masked_loss_spares_the_absent_tags_that_score_highest():
    chances, tags = [[0.9, 0.8, 0.1], [0.3, 0.6, 0.2]], [[1, 0, 0], [0, 0, 1]]
    loss, gradient = loss_of(chances, tags, loss="masked", masked_share=0.3)
    assert loss == pytest.approx(-np.log(0.9 * 0.9 * 0.7 * 0.2) / 6)
    assert (gradient == 0).tolist() == [[False, True, False]] * 2
    plain = log_loss(np.ravel(tags), np.ravel(chances))
    assert loss_of(chances, tags, loss="masked", masked_share=0)[0] == pytest.approx(plain)
    assert loss_of(chances, tags)[0] == pytest.approx(plain)


def test_the_lq_loss_lies_between_cross_entropy_and_absolute_error():
    chances, tags = [[0.25, 0.36]], [[1, 0]]
    loss, gradient = loss_of(chances, tags, loss="lq", q=0.5)
    assert loss == pytest.approx(((1 - 0.5) / 0.5 + (1 - 0.8) / 0.5) / 2)
    np.testing.assert_allclose(gradient, [[-0.5 * 0.75 / 2, 0.8 * 0.36 / 2]], rtol=1e-5)
    assert loss_of(chances, tags, loss="lq", q=1)[0] == pytest.approx((0.75 + 0.36) / 2)
    nearly_plain = loss_of(chances, tags, loss="lq", q=1e-5)[0]
    assert nearly_plain == pytest.approx(loss_of(chances, tags)[0], rel=1e-4)


def test_slow_progress_buys_more_patience_and_noise_buys_none():
    stop, converged = checks_of(lambda seen: 0.5 + min(seen, 10_000) / 1e5, 50)
    assert converged
    assert 15_000 <= stop <= 20_000
    assert checks_of(lambda seen: 0.9 + 0.001 * np.sin(seen), 50) == (2000, True)


@pytest.mark.parametrize(("cap", "steps"), [(None, [8, 16, 24, 32]), (24, [8, 16, 24])])
def test_training_keeps_the_best_average_and_says_if_it_hit_the_cap(monkeypatch, cap, steps):
    data, _ = banded_data()
    scores, biases, logits = iter([0.6, 0.8, 0.7, 0.6, 0.9]), [], trainer.Trainer.logits

    def watched(run, clips):
        biases.append(run.kept.head[2].bias.detach().numpy().copy())
        return logits(run, clips)

    monkeypatch.setattr(trainer.Trainer, "logits", watched)
    monkeypatch.setattr(cnn, "mean_auc", lambda *_: next(scores))
    model = cnn.Cnn(CnnSettings(validate_every=8, patience=16, max_segments=cap))
    assert [row["step"] for row in model.fit(data, 0)] == steps
    np.testing.assert_array_equal(model.weights["network.head.2.bias"], biases[1])
    assert model.weights["converged"] == (cap is None)


def test_the_stopping_signal_is_scikit_learns_auc():
    rng = np.random.default_rng(0)
    tags, scores = rng.random((60, 3)) < 0.3, rng.integers(5, size=(60, 3))
    assert mean_auc(tags, scores) == pytest.approx(roc_auc_score(tags, scores))
    assert mean_auc(np.ones((60, 3), bool), scores) == 0.5


def test_inference_is_a_softmax_and_long_clips_go_in_pieces(monkeypatch):
    data, _ = banded_data(events=4)
    model, clips = cnn.Cnn(CnnSettings(max_segments=8)), data.train.clips.head(3)
    model.fit(data, 0)
    odds = np.exp(logit(model.tag(clips)))
    monkeypatch.setattr(cnn, "_PIECE_FRAMES", 16)
    np.testing.assert_allclose(model.classify(clips), odds / odds.sum(axis=1)[:, None], rtol=1e-4)
