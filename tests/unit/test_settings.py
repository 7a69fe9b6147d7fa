import pandas as pd
import pytest
import yaml

from helpers import ROOT, settings_with
from weaksound.core.errors import InputError
from weaksound.core.storage import atomic
from weaksound.models.registry import MODELS
from weaksound.paper.pages import page
from weaksound.study import budget, plan


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"fols": 2}, "fols: unknown key; did you mean 'folds'?"),
        ({"cnn": {"Patience": 2}}, "cnn.Patience: unknown key; did you mean 'patience'?"),
        (
            {"corpora": {"x": {"sorce": "a"}}},
            "corpora.x.sorce: unknown key; did you mean 'source'?",
        ),
        ({"corpus": "dcase"}, "corpus: corpora has no entry 'dcase'; did you mean 'dcase2016'?"),
        ({"models": ["CNN"]}, "models: there is no model 'CNN'; did you mean 'cnn'?"),
        ({"study": "../up"}, "study: string should match"),
        (
            {"corpora": {"nar": {"source": "http://a:b@c/d"}}},
            "corpora.nar.source: holds a user name",
        ),
        ({"variants": {"v": {"model": "CNN"}}}, "variants.v.model: there is no model 'CNN'; did"),
        ({"variants": {"v": {"iterations": 0}}}, "variants.v.model: is missing"),
        ({"variants": {"Cnn": {"model": "mil"}}}, "variants.Cnn: this name is taken"),
        (
            {"variants": {"v": {"model": "lrm_nmd", "iteration": 0}}},
            "variants.v.iteration: unknown key; did you mean 'iterations'?",
        ),
        (
            {"variants": {"v": {"model": "fusion", "models": ["cnn", "v"]}}},
            "variants.v.models: cannot fuse 'v'",
        ),
        (
            {"segments": {"background": {"source": "a", "snr": 3}}},
            "segments.background.snr: unknown key; did you mean 'snr_db'?",
        ),
        ({"plugins": ["absent.py"]}, "plugins: there is no file"),
        ({"folds": True}, "folds: should be a number"),
        (
            {"figure2": {"n_ovl": [120]}},
            "figure2.n_ovl: should be less than or equal to 100, not 120",
        ),
        ({"figure2": {"n_lbl": [6]}}, "figure2.n_lbl: 6 is above the 5 events of a segment; lower"),
        (
            {"segments": {"train": 900}},
            "figure2.n_tr.cnn: 10000 is above the pool of 900 segments; ",
        ),
        ({"features": {"sample_rate": 16_000}}, "features.fmax: 18000 Hz is above the Nyquist"),
        ({"features": {"bands": 20}}, "features.bands: cnn needs 30"),
        ({"fusion": {"models": ["cnn", "fusion"]}}, "fusion.models: cannot fuse 'fusion'"),
        (
            {"corpora": {"nar": {"pattern": "("}}},
            "corpora.nar.pattern: is not a regular expression",
        ),
        ({"corpora": {"nar": {"tags": "t.csv"}}}, "corpus: nar has tags"),
    ],
)
def test_a_fault_gets_one_line_with_the_key(overlay, message):
    with pytest.raises(InputError) as error:
        plan.grid_runs(settings_with(overlay), "figure2")
    assert str(error.value).startswith(message)
    assert "\n" not in str(error.value)


def test_limits_apply_only_to_the_runs_that_are_needed():
    settings = settings_with({"segments": {"train": 500}, "models": ["lrm_nmd"]})
    assert len(plan.grid_runs(settings, "figure2")) == 100
    with pytest.raises(InputError, match=r"figure1\.n_tr\.lrm_nmd"):
        plan.grid_runs(settings, "figure1")


def test_the_two_figures_are_440_runs():
    runs = {run for grid in plan.FIGURES for run in plan.grid_runs(settings_with({}), grid)}
    assert len(runs) == 440


def test_a_model_that_needs_exemplars_says_so():
    settings = settings_with({"corpus": "x", "corpora": {"x": {"source": "a", "tags": "t.csv"}}})
    plan.check_run(settings, plan.RunKey("mil"))
    with pytest.raises(InputError, match="lrm_nmd needs one clean exemplar per class"):
        plan.check_run(settings, plan.RunKey("lrm_nmd"))


def test_command_line_text_is_coerced():
    settings = settings_with({"cnn": {"learning_rate": "1e-3"}, "scenes": {"reference": "null"}})
    assert (settings.cnn.learning_rate, settings.scenes.reference) == (0.001, None)


def test_config_yaml_states_every_default():
    stated, settings = yaml.safe_load((ROOT / "config.yaml").read_text()), settings_with({})
    sections = {entry.section or name for name, entry in MODELS.items()}
    for key in (*sections, "limits", "segments", "labels", "features", "cqt"):
        assert stated[key] == type(getattr(settings, key))().model_dump(), key


@pytest.mark.parametrize("path", sorted(ROOT.glob("workflow/studies/*.yaml")), ids=lambda p: p.stem)
def test_the_packaged_studies_are_valid(path):
    overlay = yaml.safe_load(path.read_text())
    settings = settings_with(overlay)
    assert settings.corpus == overlay.get("corpus", "nar")
    for grid in set(overlay) & set(plan.GRIDS):
        assert plan.grid_runs(settings, grid)


def test_resources_grow_with_the_run():
    settings, small = settings_with({}), plan.RunKey("lrm_nmd", 0, n_ovl=100, n_lbl=1, n_tr=50)
    for larger in (small._replace(n_tr=5000), small._replace(n_ovl=0)):
        assert budget.training_mb(settings, larger) > budget.training_mb(settings, small)
        assert budget.training_minutes(settings, larger) > budget.training_minutes(settings, small)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(ZeroDivisionError), atomic(path) as partial:
        partial.write_text(f"new {partial.write_text('half') / 0}")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "old")]


def test_pages_keep_text_as_text():
    html = page("<b>", {"<i>": {"key": "<u>"}, "table": pd.DataFrame({"class": ["<em>"]})})
    for tag in ("b", "i", "u", "em"):
        assert f"<{tag}>" not in html
        assert f"&lt;{tag}&gt;" in html


def test_a_variant_changes_its_models_block_and_follows_its_sizes():
    variants = {"untrained": {"model": "lrm_nmd", "iterations": "0"}}
    settings = settings_with(
        {"variants": variants, "lrm_nmd": {"sparsity": 2}, "models": ["untrained"], "repeats": 3}
    )
    own = settings.settings_of("untrained")
    assert (own.iterations, own.sparsity, settings.lrm_nmd.iterations) == (0, 2, 200)
    runs = plan.grid_runs(settings, "figure2")
    assert (len(set(runs)), {run.n_tr for run in runs}) == (300, {500})
    for run in runs[:3]:
        place = run.folder(settings).relative_to("results/nar/runs/untrained")
        assert plan.RunKey.parse("untrained", str(place)) == run
