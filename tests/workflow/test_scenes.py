import h5py
import pandas as pd
import pytest
import yaml

from helpers import QUICK, Project, code_blocks, tone, write_audio


@pytest.mark.slow
def test_a_model_added_as_documented_joins_a_study_of_30_second_scenes(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/centroid.py").write_text(code_blocks("docs/adding-a-model.md", "python")[0])

    for label, hertz in (("park", 500), ("tram", 2000)):
        for take in range(8):
            samples = tone(hertz, 30 if take < 2 else 1, 8000, seed=take)
            write_audio(tmp_path / f"scenes/{take % 2 + 1}-{take}-{label}.flac", samples, 8000)
    pattern = r"(?P<fold>\d)-(?P<group>\d)-(?P<label>\w+)"
    overlay = yaml.safe_load(code_blocks("docs/adding-a-model.md", "yaml")[0]) | {
        "corpus": "mine",
        "corpora": {"mine": {"source": str(tmp_path / "scenes"), "pattern": pattern, "folds": 2}},
        "features": {"fmax": 4000},
        "tnmf": QUICK["tnmf"],
        "fusion": {"models": ["centroid", "tnmf"]},
    }
    project = Project(tmp_path / "work", overlay)
    assert len(project.planned("reports/scenes.pdf")["train"]) == 4
    assert sum("/runs/" in run for run in project.planned("reports/figure2.pdf")["train"]) == 50

    project.run("reports/scenes.pdf", scenes={"models": ["centroid", "tnmf", "fusion"]})
    table = pd.read_csv(project.folder / "reports/scenes.csv")
    assert list(table) == ["model", "fold", "accuracy"]
    assert table["accuracy"].tolist() == [100] * 6
    results = project.folder / "results/mine/scenes"
    assert set(pd.read_csv(results / "fusion/fold1/predictions.csv")["path"].str[0]) == {"2"}
    with h5py.File(results / "centroid/fold0/model.h5") as file:
        assert file["parts/centroid"].attrs["settings"] == '{"sharpness":2.0}'
