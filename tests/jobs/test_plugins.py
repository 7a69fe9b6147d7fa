"""examples/tiny_net.py in every study and in `predict`, and plug-ins that are at fault."""

import json
import re
from pathlib import Path

import pytest
import yaml

import weaksound
from helpers import ROOT, build, code_blocks, settings_with, write_events, write_tagged
from weaksound.cli.main import main
from weaksound.core.errors import InputError
from weaksound.study.plan import RunKey, grid_runs

EXAMPLE = str(ROOT / "examples/tiny_net.py")
TINY = {"plugins": [EXAMPLE], "tiny_net": {"steps": 40, "channels": 8}, "folds": 1}
pytestmark = pytest.mark.usefixtures("forget_plugins")


@pytest.mark.parametrize("key", [RunKey("tiny_net", 0), RunKey("tiny_net", 0, 0, 2, 40)])
def test_the_example_learns_from_events_and_from_mixtures(here, key):
    write_events(here / "events", dict.fromkeys("abcd", 8))
    overlay = TINY | {"corpus": "mine", "corpora": {"mine": {"source": "events"}}}
    overlay["segments"] = {"events": 2, "train": 40, "validation": 8, "test": 8}
    build(overlay, key)
    summary = key.folder(settings_with(overlay)) / "scores.json"
    assert json.loads(summary.read_text())["accuracy"] == 100


def test_predict_imports_a_plug_in_only_when_the_user_names_it(here, forget_plugins, capsys):
    build(TINY | write_tagged(here), RunKey("tiny_net"))
    forget_plugins()
    command = ["predict", "results/mine/final/tiny_net.h5", "recordings/1.wav", "--events"]
    assert main(command) == 1
    assert re.search("'tiny_net'.*never imports code.*--plugin FILE", capsys.readouterr().err)
    assert main([*command, "--plugin", EXAMPLE]) == 0
    assert [line.split()[2] for line in capsys.readouterr().out.splitlines()] == ["gate"]
    forget_plugins()
    assert weaksound.load_model(command[1], plugins=[EXAMPLE]).scores(command[2])["gate"] > 0.5


def test_logits_do_not_pass_for_scores(here):
    code = Path(EXAMPLE).read_text().replace(".sigmoid()", "")
    Path("logits.py").write_text(code)
    with pytest.raises(InputError, match="tiny_net: scores should .* lie from 0 to 1"):
        build(TINY | write_tagged(here) | {"plugins": ["logits.py"]}, RunKey("tiny_net", 0))


def register(name, settings="pass", features="mel"):
    return (
        f"from weaksound import plugin\nclass Settings(plugin.Section):\n    {settings}\n"
        f"plugin.register_model({name!r}, plugin.Entry('A', 'a:A', Settings, {features!r}))\n"
    )


def test_an_installed_package_registers_through_its_entry_point(here, forget_plugins, monkeypatch):
    (here / "installed_model.py").write_text(register("installed", "centre: bool = False"))
    (info := here / "installed-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: installed\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[weaksound.plugins]\nany = installed_model\n")
    monkeypatch.syspath_prepend(here)
    forget_plugins()
    study = settings_with({"models": ["installed"], "installed": {"centre": True}})
    assert study.settings_of("installed").centre is True


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\n1 / 0", "plugins: mine.py, line 2: ZeroDivisionError"),
        ("def f(:", "plugins: mine.py: SyntaxError"),
        (register("cnn"), "there is a model 'cnn' already"),
        (register("seed"), "'seed' is a key of the configuration already"),
        (register("a/b"), "name a model with letters"),
        (register("a", features="mell"), "did you mean 'mel'"),
        (register("a", "needed: int"), "a.needed: is missing"),
    ],
)
def test_a_fault_in_a_plug_in_is_named(here, code, message):
    Path("mine.py").write_text(code)
    with pytest.raises(InputError, match=message):
        settings_with({"plugins": "mine.py"})


def test_the_worked_study_is_the_example_and_plans_twelve_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    overlay = yaml.safe_load(code_blocks("docs/worked-study.md", "yaml")[0])
    assert overlay == yaml.safe_load(Path("examples/sweep.yaml").read_text())
    assert len(set(grid_runs(settings_with(overlay), "comparison"))) == 12
