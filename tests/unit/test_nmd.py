import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import kl_div

from helpers import QUICK, banded_data
from weaksound.core.clips import Clips
from weaksound.models.lrm_nmd import model as lrm_nmd
from weaksound.models.lrm_nmd import packs as packing
from weaksound.models.lrm_nmd.factorisation import Factorisation
from weaksound.models.lrm_nmd.packs import pack_clips
from weaksound.models.lrm_nmd.spec import LrmNmdSettings

SPARSITY, LABEL_WEIGHT, NORM = 0.7, 2.0, 0.5


def right(matrix, shift):
    return np.pad(matrix, ((0, 0), (shift, 0)))[:, : matrix.shape[1]]


def left(matrix, shift):
    return np.pad(matrix, ((0, 0), (0, shift)))[:, shift:]


def reconstruct(atoms, x):
    return sum(atoms[:, :, t] @ right(x, t) for t in range(atoms.shape[2]))


def naive_iteration(atoms, labelling, ys, xs, labels, *, shared_ratio, unlabelled=()):
    """The updates, a segment and a shift at a time, with the labelling matrix spelt out.

    The paper forms Y / Ψ again once the activations have moved. We share one ratio.
    `unlabelled` gives the weight of each segment past the last row of `labels`.
    """
    shifts = range(atoms.shape[2])
    pull, push, updated = np.zeros_like(atoms), np.zeros_like(atoms), []
    weights = [*[1] * len(labels), *unlabelled]
    for row, (y, x, weight) in enumerate(zip(ys, xs, weights, strict=True)):
        ratio, ones = y / reconstruct(atoms, x), np.ones_like(y)
        above = sum(atoms[:, :, t].T @ left(ratio, t) for t in shifts)
        below = sum(atoms[:, :, t].T @ left(ones, t) for t in shifts) + SPARSITY
        if row < len(labels):
            wanted = labels[row] / (labelling @ x.sum(axis=1) + 1e-30)
            above += LABEL_WEIGHT * (labelling.T @ wanted)[:, None]
            below += LABEL_WEIGHT * labelling.sum(axis=0)[:, None]
        updated.append(x * above / below)
        if not shared_ratio:
            x = updated[-1]
            ratio = y / reconstruct(atoms, x)
        for t in shifts:
            pull[:, :, t] += weight * ratio @ right(x, t).T
            push[:, :, t] += weight * ones @ right(updated[-1], t).T
    for atom in range(atoms.shape[1]):
        a, n, d = atoms[:, atom] / NORM, pull[:, atom], push[:, atom]
        a = a * (n + a * (d * a).sum()) / (d + a * (n * a).sum())
        atoms[:, atom] = NORM * a / np.linalg.norm(a)
    totals = np.stack([x.sum(axis=1) for x in updated[: len(labels)]])
    labelling = labelling * ((labels / (totals @ labelling.T + 1e-30)).T @ totals) / totals.sum(0)
    return atoms, labelling, updated


def naive_cost(atoms, labelling, ys, xs, labels):
    return sum(
        kl_div(y, reconstruct(atoms, x)).sum()
        + SPARSITY * x.sum()
        + LABEL_WEIGHT * kl_div(tags, labelling @ x.sum(axis=1)).sum()
        for y, x, tags in zip(ys, xs, labels, strict=True)
    )


def start(clips, atoms, labels=None, **options):
    options = {"norm": NORM, "sparsity": SPARSITY, "label_weight": LABEL_WEIGHT} | options
    model = Factorisation(torch.tensor(atoms, dtype=torch.float32), **options)
    return model, list(pack_clips(clips, np.ones(1), model.atoms, labels))


def activations(packs):
    return [pack.activations[:, span].double().numpy() for pack in packs for span in pack.spans]


@given(
    lengths=st.lists(st.integers(1, 300), min_size=1, max_size=4),
    shifts=st.sampled_from([1, 5, 40]),
)
def test_fft_updates_and_cost_equal_the_naive_ones(lengths, shifts):
    rng = np.random.default_rng(lengths)
    clips = Clips.of(rng.uniform(0.1, 2, (length, 6)) for length in lengths)
    labels, ys = rng.random((len(lengths), 2)) < 0.5, [clip.T for clip in clips]
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(packing._PACK_FRAMES, "cpu", 300)
        model, packs = start(clips, rng.uniform(0.1, 1, (6, 3, shifts)), labels)
    atoms, xs = model.atoms.double().numpy(), activations(packs)
    labelling = np.eye(2, 3)
    for _ in range(2):
        model.iterate(packs)
        atoms, labelling, xs = naive_iteration(atoms, labelling, ys, xs, labels, shared_ratio=True)

    np.testing.assert_allclose(model.atoms, atoms, rtol=1e-3, atol=1e-5)
    np.testing.assert_allclose(np.eye(2, 3) * model.labelling.T.numpy(), labelling, rtol=1e-3)
    np.testing.assert_allclose(np.hstack(activations(packs)), np.hstack(xs), rtol=1e-3)
    assert model.cost(packs) == pytest.approx(
        naive_cost(atoms, labelling, ys, xs, labels), rel=1e-3
    )


def test_unlabelled_clips_have_no_label_term_and_count_by_their_weight():
    rng = np.random.default_rng(0)
    clips = Clips.of(rng.uniform(0.1, 2, (length, 6)) for length in (30, 7, 50, 3))
    labels, ys = np.array([[True, False], [True, True]]), [clip.T for clip in clips]
    model, packs = start(clips.head(2), rng.uniform(0.1, 1, (6, 3, 5)), labels)
    packs += pack_clips(clips.take([2, 3]), np.ones(1), model.atoms, weight=0.3)
    atoms, xs, labelling = model.atoms.double().numpy(), activations(packs), np.eye(2, 3)
    for _ in range(3):
        model.iterate(packs)
        atoms, labelling, xs = naive_iteration(
            atoms, labelling, ys, xs, labels, shared_ratio=True, unlabelled=[0.3, 0.3]
        )

    np.testing.assert_allclose(model.atoms, atoms, rtol=1e-3, atol=1e-5)
    np.testing.assert_allclose(np.eye(2, 3) * model.labelling.T.numpy(), labelling, rtol=1e-3)
    np.testing.assert_allclose(np.hstack(activations(packs)), np.hstack(xs), rtol=1e-3)
    of_labelled = naive_cost(atoms, labelling, ys[:2], xs[:2], labels)
    of_others = naive_cost(atoms, np.zeros((0, 3)), ys[2:], xs[2:], np.zeros((2, 0)))
    assert model.cost(packs) == pytest.approx(of_labelled + 0.3 * of_others, rel=1e-3)


def test_our_shared_ratio_ends_where_the_papers_two_ratios_do():
    data = banded_data()[0]
    train = data.train.head(12)
    exemplars = [lrm_nmd.loudest_window(clip, 8) + 0.01 for clip in data.exemplars]
    first = np.stack([*exemplars, np.ones((8, 40))]).transpose(2, 0, 1)
    model, packs = start(train.clips, first, train.labels)
    atoms, xs, ys = model.atoms.double().numpy(), activations(packs), [c.T for c in train.clips]
    before, labelling = model.cost(packs), np.eye(4, 5)
    for _ in range(30):
        model.iterate(packs)
        atoms, labelling, xs = naive_iteration(
            atoms, labelling, ys, xs, train.labels, shared_ratio=False
        )

    papers = naive_cost(atoms, labelling, ys, xs, train.labels)
    assert papers < before / 2
    assert model.cost(packs) == pytest.approx(papers, rel=0.01)
    assert ((model.atoms.numpy() * atoms).sum(axis=(0, 2)) / NORM**2).min() > 0.99


def test_the_cost_falls_at_every_iteration():
    rng = np.random.default_rng(0)
    clips = Clips.of(rng.gamma(0.5, 1, (length, 10)) for length in (80, 200, 33))
    model, packs = start(clips, rng.random((10, 4, 12)), rng.random((3, 3)) < 0.5)
    costs = [model.cost(packs)]
    for _ in range(25):
        model.iterate(packs)
        costs.append(model.cost(packs))
    assert (np.diff(costs) < 0).all()


def test_momentum_reaches_the_cost_of_many_more_plain_iterations():
    rng = np.random.default_rng(0)
    clips = Clips.of(rng.gamma(0.5, 1, (length, 10)) for length in (80, 200, 33))
    atoms, labels, costs = rng.random((10, 4, 12)), rng.random((3, 3)) < 0.5, []
    for momenta in ([0] * 60, [0] * 3 + [0.8] * 27):
        model, packs = start(clips, atoms, labels)
        for momentum in momenta:
            model.iterate(packs, momentum)
        costs.append(model.cost(packs))
    assert costs[1] < costs[0]


def test_training_stops_once_the_cost_is_flat_and_says_if_it_hit_the_cap():
    data = banded_data()[0]
    model = lrm_nmd.LrmNmd(LrmNmdSettings(atom_frames=8))
    costs = np.array([row["train_loss"] for row in model.fit(data, seed=0)])
    changes = abs(np.diff(costs)) / costs[1:]
    assert model.weights["converged"]
    assert changes[-1] < 0.0025 <= changes[:-1].min()

    capped = lrm_nmd.LrmNmd(LrmNmdSettings(atom_frames=8, iterations=6))
    assert [row["step"] for row in capped.fit(data, seed=0)] == [0, 5, 6]
    assert not capped.weights["converged"]


def test_planted_templates_are_recovered():
    rng = np.random.default_rng(0)
    planted = rng.random((12, 3, 6)) ** 4
    planted /= np.linalg.norm(planted, axis=(0, 2), keepdims=True)
    labels = rng.random((40, 3)) < 0.6
    ys = []
    for tags in labels:
        x = np.zeros((3, 40))
        x[np.arange(3), rng.integers(34, size=3)] = tags
        ys.append(reconstruct(planted, x).T + 1e-4)
    blurred = planted + rng.uniform(0, 0.4, planted.shape)
    model, packs = start(Clips.of(ys), blurred, labels, norm=1)

    def similarity():
        return (model.atoms.numpy() * planted).sum(axis=(0, 2))

    assert similarity().max() < 0.85
    for _ in range(60):
        model.iterate(packs)
    assert similarity().min() > 0.99


def test_the_exemplar_is_the_loudest_stretch_or_is_padded():
    clip = np.array([[1.0], [0], [3], [4], [2]])
    assert lrm_nmd.loudest_window(clip, 2).ravel().tolist() == [3, 4]
    assert lrm_nmd.loudest_window(clip[:1], 3).ravel().tolist() == [1, 0, 0]


def test_packs_are_filled_in_order_and_a_long_clip_gets_its_own(monkeypatch):
    monkeypatch.setitem(packing._PACK_FRAMES, "cpu", 96)
    lengths = [40, 56, 8, 500, 48, 48, 1]
    _, packs = start(Clips.of(np.ones((length, 2)) for length in lengths), np.ones((2, 1, 1)))
    packed = [[span.stop - span.start for span in pack.spans] for pack in packs]
    assert packed == [[40, 56], [8], [500], [48, 48], [1]]


def test_a_long_clip_scores_in_pieces_as_it_does_whole(monkeypatch):
    data = banded_data()[0]
    model, clip = lrm_nmd.LrmNmd(LrmNmdSettings(**QUICK["lrm_nmd"])), data.train.clips.frames[:701]
    model.fit(data, seed=0)
    whole = model.score_frames(clip)
    monkeypatch.setattr(lrm_nmd, "_PIECE_FRAMES", 128)
    np.testing.assert_allclose(model.score_frames(clip), whole, atol=1e-3)
