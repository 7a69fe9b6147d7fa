from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from weaksound.core.errors import InputError
from weaksound.figures.style import new_figure, save
from weaksound.paper.plots.accuracy import plot_accuracy
from weaksound.paper.plots.diagnostics import plot_confusions, plot_curves
from weaksound.paper.plots.sweep import plot_sweep
from weaksound.paper.published import beside_paper, published

SCORES = pd.DataFrame(
    [
        ("lrm_nmd", fold, 500, n_lbl, n_ovl, 10 * n_lbl + 4 * fold + n_ovl / 10)
        for fold, n_lbl, n_ovl in product((0, 1), (1, 5), (0, 100))
    ],
    columns=["model", "fold", "n_tr", "n_lbl", "n_ovl", "accuracy"],
)
CELLS = SCORES.groupby(["model", "n_tr", "n_lbl", "n_ovl"], as_index=False)["accuracy"].mean()
INTERVALS = CELLS.assign(low=CELLS["accuracy"] - 7, high=CELLS["accuracy"] + 9)


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_lines_are_means_over_folds_and_the_reference_is_drawn():
    reference = pd.DataFrame({"model": "mfcc_svm", "accuracy": [90, 94]})
    figure = plot_accuracy(SCORES, INTERVALS, "n_ovl", corpus="My corpus", reference=reference)
    lines = [list(line.get_ydata()) for line in figure.axes[0].lines]
    assert lines == [[12, 22], [52, 62], [92, 92]]
    assert not any("Meire" in text for text in texts(figure))


def test_bands_are_intervals_below_four_folds_and_deviations_from_there():
    def first_band(figure):
        return sorted(set(figure.axes[0].collections[0].get_paths()[0].vertices[:, 1].round(2)))

    figure = plot_accuracy(SCORES, INTERVALS, "n_ovl", corpus="Mine")
    assert first_band(figure) == [5, 15, 21, 31]
    assert "Mine: mean and 95% interval over 2 folds" in texts(figure)
    four = pd.concat([SCORES, SCORES.assign(fold=SCORES["fold"] + 2)])
    figure = plot_accuracy(four, INTERVALS, "n_ovl", corpus="Mine")
    assert first_band(figure) == [9.69, 14.31, 19.69, 24.31]
    assert "Mine: mean ± SD over 4 folds" in texts(figure)


def test_the_curves_show_the_validation_auc_of_models_that_have_one():
    run = {"n_lbl": 1, "step": [1, 2], "train_loss": [3, 2]}
    cnn = pd.DataFrame(run | {"model": "cnn", "curve": "a", "validation_auc": [0.6, 0.8]})
    figure = plot_curves(pd.concat([pd.DataFrame(run | {"model": "nmd", "curve": "b"}), cnn]), "")
    assert [(axes.get_title(), axes.get_ylabel()) for axes in figure.axes] == [
        ("nmd", "Training loss"),
        ("cnn", "Training loss"),
        ("cnn", "Validation AUC"),
    ]
    assert list(figure.axes[2].lines[0].get_ydata()) == [0.6, 0.8]


def test_the_papers_values_are_stars_and_stand_beside_ours():
    figure = plot_accuracy(SCORES, INTERVALS, "n_ovl", corpus="NAR", paper=published(2))
    stars = [
        line.get_xydata()[0].tolist() for line in figure.axes[0].lines if line.get_marker() == "*"
    ]
    assert len(stars) == 6
    assert [100, 90] in stars
    table = beside_paper(SCORES, published(2)).set_index(["model", "n_lbl", "n_ovl"])
    assert table.loc["lrm_nmd", 5, 0][["accuracy", "paper_accuracy"]].tolist() == [52, 93.5]
    assert np.isnan(table.loc["cnn", 5, 0]["accuracy"])


def test_names_that_look_like_formulas_stay_text(tmp_path):
    names = ["$x_1$", r"$\broken{$", "=SUM(A1)"]
    figure = plot_confusions(
        pd.DataFrame({"model": "cnn", "label": names, "predicted": names}), "$t$"
    )
    save(figure, tmp_path / "f.pdf")
    shown = [text for text in figure.findobj(Text) if text.get_text() in names]
    assert {text.get_text() for text in shown} == set(names)
    assert not any(text.get_parse_math() for text in shown)


@pytest.mark.parametrize("name", ["f.pdf", "f.png"])
def test_a_title_stays_text_and_is_wrapped_to_fit(tmp_path, name):
    title = r"The site $\frac$ of the WESTERN MARSH, " * 4 + "in May"
    figure = new_figure(4, 2, title)
    save(figure, tmp_path / name)
    figure.draw_without_rendering()
    (shown,) = figure.texts
    assert shown.get_text().replace("\n", " ") == title
    assert 0.7 < shown.get_window_extent().width / figure.bbox.width <= 1


def test_a_cell_with_a_run_that_hit_its_cap_is_ringed():
    capped = (SCORES["fold"] == 1) & (SCORES["n_lbl"] == 1) & (SCORES["n_ovl"] == 100)
    figure = plot_accuracy(SCORES.assign(converged=~capped), INTERVALS, "n_ovl", corpus="c")
    assert figure.axes[0].lines[-1].get_xydata().tolist() == [[100, 22]]
    assert "Still improving at its cap" in texts(figure)
    for converged in (True, np.nan):
        figure = plot_accuracy(SCORES.assign(converged=converged), INTERVALS, "n_ovl", corpus="c")
        assert "Still improving at its cap" not in texts(figure)


def test_any_measure_is_an_axis_and_models_that_lack_it_are_named():
    timed = SCORES.assign(event_f1=SCORES["accuracy"] / 100)
    scores = pd.concat([timed, SCORES.assign(model="cnn")])
    figure = plot_accuracy(scores, INTERVALS, "n_ovl", corpus="Mine", measure="event_f1")
    (axes,) = figure.axes
    assert (axes.get_ylabel(), axes.get_ylim()) == ("Event F1", (0, 1.04))
    assert list(axes.lines[0].get_ydata()) == pytest.approx([0.12, 0.22])
    assert "Mine: mean and range over 2 folds. No times from cnn" in texts(figure)
    with pytest.raises(InputError, match="measure: none of the models gives times"):
        plot_accuracy(SCORES, INTERVALS, "n_ovl", corpus="Mine", measure="psds1")


def test_a_sweep_of_unlabelled_segments_beside_as_many_labelled_ones_counts_them():
    keys = ["comparison.n_tr", "labels.unlabelled"]
    rows = [("mil", 0, n, 1, 0, 60, 50, 70, n, share) for n, share in ((50, 0), (500, 0.9))]
    columns = ["model", "fold", "n_tr", "n_lbl", "n_ovl", "accuracy", "low", "high", *keys]
    table = pd.DataFrame(rows, columns=columns)
    (axes,) = plot_sweep(table, table, [keys], measure="accuracy", corpus="Mine").axes
    assert axes.get_xlabel() == "Unlabelled segments, beside 50 labelled"
    assert list(axes.lines[0].get_xdata()) == [0, 450]
