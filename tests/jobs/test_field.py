"""A model of long recordings with missing tags: its report, `predict` and `evaluate`."""

import io
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

import weaksound
from field import FIELD_RATE, report, scene, write_field
from helpers import write_audio
from weaksound.cli.main import main
from weaksound.corpus.labelled import read_facts
from weaksound.corpus.settings import CorpusSettings
from weaksound.study.steps import tagging

MODEL = "results/mine/final/mil.h5"
NEW = {"a.wav": [(2, "dog"), (9, "rain")], "b.wav": [(5, "gate")], "c.wav": []}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("field"))
        overlay, _ = write_field(folder, count=60, kept=0.7)
        tags = pd.read_csv("tags.csv").fillna("")
        tags.loc[[3, 14, 25, 37], "tags"] += "|ghost"  # no sound goes with it
        tags.to_csv("tags.csv", index=False)
        study, _ = report(overlay)
        tagging.plot_tagging(study).execute()
        for number, (name, events) in enumerate(NEW.items()):
            write_audio(folder / "new" / name, scene(events, 12, 100 + number), FIELD_RATE)
        rows = [f"{name}\t{at}\t{at + 0.5}\t{c}" for name in NEW for at, c in NEW[name]]
        Path("new.tsv").write_text(
            "\n".join(["filename\tonset\toffset\tevent_label", *rows, "c.wav"])
        )
    return folder


@pytest.fixture
def printed(built, monkeypatch, capsys):
    monkeypatch.chdir(built)

    def run(command, *arguments, status=0):
        assert main([command, MODEL, *arguments]) == status
        return capsys.readouterr()

    return run


def test_a_class_without_skill_is_named_and_gives_only_its_surest_events_marked_so(printed):
    table = pd.read_csv("results/mine/reports/tagging.csv", index_col="class")
    assert table["doubtful"].to_dict() == {"dog": 0, "gate": 0, "ghost": 1, "rain": 0}
    assert (table["low"] > table["chance"]).drop("ghost").all()
    plain = printed("predict", "new", "--events")
    assert "Only the surest events of ghost" in plain.err
    assert [line.split()[3] for line in plain.out.splitlines()] == ["dog", "rain", "gate"]

    raven = pd.read_csv(
        io.StringIO(printed("predict", "recordings", "--format", "raven").out), sep="\t"
    )
    is_ghost = raven["Annotation"] == "ghost"
    assert 1 <= raven["Begin Path"][is_ghost].nunique() <= 8
    assert (raven["Notes"] == "class in doubt").equals(is_ghost)


def test_suspects_are_the_withheld_tags_at_their_times(printed):
    truth = pd.read_csv("truth.tsv", sep="\t").rename(
        columns={"filename": "path", "event_label": "class"}
    )
    suspects = pd.read_csv("results/mine/reports/suspects.csv")
    true = suspects.reset_index().merge(truth)
    assert true["index"].tolist() == list(range(len(true))) != []
    assert (true["seconds"] - true["onset"]).between(-0.3, 0.8).all()


@pytest.mark.parametrize("level", [0, 2**-15, 0.001, 0.3])
def test_silence_dither_and_steady_noise_give_no_events(printed, tmp_path, level):
    samples = level * np.random.default_rng(0).integers(-1, 2, 20 * FIELD_RATE).astype(float)
    model, path = weaksound.load_model(MODEL), write_audio(tmp_path / "a.wav", samples, FIELD_RATE)
    assert model.events(path) == []
    assert max(model.scores(path).values()) < 0.5


def test_zeros_around_a_sound_do_not_erase_it(printed, tmp_path):
    model, samples = weaksound.load_model(MODEL), scene([(1, "dog")], 2.5, seed=7)
    path = write_audio(tmp_path / "a.wav", np.pad(samples, 3 * FIELD_RATE), FIELD_RATE)
    ((onset, _, label),) = model.events(path)
    assert (onset, label) == (pytest.approx(4, abs=0.05), "dog")


def test_min_duration_and_jobs_change_just_what_they_should(printed, tmp_path):
    plain = printed("predict", "new", "--events").out
    assert printed("predict", "new", "--min-duration", "0.1", "--jobs", "2").out == plain
    assert printed("predict", "new", "--min-duration", "3").out == ""
    (broken := tmp_path / "broken.wav").write_text("not audio")
    both = printed("predict", str(broken), "new", "--jobs", "2", status=1)
    assert both.out == printed("predict", "new").out
    assert "broken.wav: unreadable" in both.err
    with pytest.raises(SystemExit):
        main(["predict", MODEL, "new", "--threshold", "50"])


def test_each_file_is_written_before_the_next_is_read(printed, monkeypatch):
    class Pipe(io.StringIO):
        def flush(self):
            order.append(self.getvalue().count("\n"))

    order, analyse = [], weaksound.predictor.Predictor.analyse
    monkeypatch.setattr(
        weaksound.predictor.Predictor,
        "analyse",
        lambda p, f, *a, **k: order.append(f.name) or analyse(p, f, *a, **k),
    )
    monkeypatch.setattr("sys.stdout", Pipe())
    printed("predict", "new")
    assert order == [1, "a.wav", 2, "b.wav", 3, "c.wav", 4]


def test_a_raven_table_has_scores_and_reads_back_as_the_same_events(printed, tmp_path):
    (path := tmp_path / "selections.txt").write_text(
        printed("predict", "new", "--format", "raven").out
    )
    table = pd.read_csv(path, sep="\t")
    assert table["Score"].between(0.5, 1).all()
    np.testing.assert_allclose(table["Begin Time (s)"] - table["File Offset (s)"], [0, 0, 12])
    read = [
        (label.onset, label.offset, label.name)
        for row in read_facts(CorpusSettings(source="new", annotations=str(path)), "").rows
        for label in row.labels
    ]
    model = weaksound.load_model(MODEL)
    assert read == [event for name in NEW for event in model.events(f"new/{name}")]


def test_evaluate_agrees_with_sed_eval_on_what_predict_prints(printed, tmp_path):
    with warnings.catch_warnings(action="ignore"):
        import sed_eval

    (path := tmp_path / "found.txt").write_text(printed("predict", "recordings", "--events").out)
    found, truth = map(sed_eval.io.load_event_list, (str(path), "truth.tsv"))
    classes = ["dog", "gate", "ghost", "rain"]
    measures = {
        "segment_f1": sed_eval.sound_event.SegmentBasedMetrics(classes),
        "event_f1": sed_eval.sound_event.EventBasedMetrics(classes),
    }
    figures = json.loads(printed("evaluate", "recordings", "--truth", "truth.tsv", "--json").out)
    for name, measure in measures.items():
        for file in truth.unique_files:
            events = [event for event in truth.filter(filename=file) if event.event_label]
            measure.evaluate(events, found.filter(filename=f"recordings/{file}"))
        assert figures[name] == pytest.approx(
            measure.results_overall_metrics()["f_measure"]["f_measure"]
        )
        assert figures["per_class"]["dog"][name] == pytest.approx(
            measure.class_wise_f_measure("dog")["f_measure"]
        )
        assert figures[name] > figures["chance"][name]
    assert len(figures["files_seen_in_training"]) == 60


def test_evaluate_takes_tags_or_times_and_warns_of_training_files(printed, tmp_path, caplog):
    timed = json.loads(printed("evaluate", "new", "--truth", "new.tsv", "--json").out)
    assert (timed["clip_map"], timed["false_alarms_per_hour"], timed["psds"]) == (1, 0, 1)
    assert timed["chance"]["clip_map"] == pytest.approx(1 / 3)
    assert Path("precision_recall.png").read_bytes()[1:4] == b"PNG"
    assert "training set" not in caplog.text

    (tmp_path / "renamed.wav").write_bytes(Path("recordings/0.wav").read_bytes())
    (tags := tmp_path / "tags.csv").write_text(
        "file;tags\na.wav;Dog|owl\nb.wav;gate\nrenamed.wav;\n"
    )
    text = printed("evaluate", "new", str(tmp_path), "--truth", str(tags)).out
    assert text.splitlines()[-1].split() == ["all", "classes", "1.00", "(0.33)", "100.0"]
    for warning in ("1 of 3 files were in the training set", "no row", "c.wav", "not the model's"):
        assert warning in caplog.text


def test_evaluate_warns_of_converted_copies_and_excerpts_of_training_files(
    printed, tmp_path, caplog
):
    heard, new = (soundfile.read(path)[0] for path in ("recordings/1.wav", "new/a.wav"))
    write_audio(tmp_path / "converted.ogg", heard / 2, FIELD_RATE)
    excerpt = soxr.resample(heard[12_345:][: 2 * FIELD_RATE], FIELD_RATE, 48_000)
    write_audio(tmp_path / "excerpt.mp3", excerpt, 48_000)
    write_audio(tmp_path / "holder.wav", np.r_[new, heard, new], FIELD_RATE)
    write_audio(tmp_path / "unheard.ogg", new, FIELD_RATE)
    (tags := tmp_path / "tags.csv").write_text("file,tags\nunheard.ogg,dog\n")
    arguments = str(tmp_path), "--truth", str(tags), "--unlisted", "quiet", "--json"
    seen = json.loads(printed("evaluate", *arguments).out)["files_seen_in_training"]
    assert [Path(file).stem for file in seen] == ["converted", "excerpt", "holder"]
    assert "3 of 4 files were in the training set" in caplog.text


@pytest.fixture
def measured(printed, tmp_path):
    def run(truth, *options, audio="new"):
        (path := tmp_path / "truth.csv").write_text(truth)
        plot = "--plot", str(tmp_path / "plot.png")
        return json.loads(
            printed("evaluate", audio, "--truth", str(path), "--json", *plot, *options).out
        )

    return run


@pytest.mark.parametrize(
    "truth",
    [
        "file,dog,gate\na.wav,1,0\nb.wav,0,1\n",
        "file,start_time,end_time,dog,gate\na.wav,0,6,1,0\na.wav,6,12,0,0\nb.wav,3,6,0,1\n",
    ],
)
def test_a_class_that_the_truth_has_no_column_for_is_not_measured(measured, truth, caplog):
    figures = measured(truth)
    assert (figures["clip_map"], figures["false_alarms_per_hour"]) == (1, 0)
    alarms = {name: own["false_alarms_per_hour"] for name, own in figures["per_class"].items()}
    assert alarms == {"dog": 0, "gate": 0, "ghost": None, "rain": None}
    assert "2 classes have no column" in caplog.text


def test_files_without_a_row_can_be_quiet(measured):
    figures = measured("file,tags\na.wav,dog|rain\n", "--unlisted", "quiet")
    assert figures["files"] == 3
    assert figures["per_class"]["gate"]["false_alarms_per_hour"] == pytest.approx(100)


@pytest.mark.parametrize(("mark", "precision", "chance"), [("UNK", 1, 1), ("NEG", 0.5, 0.5)])
def test_an_event_in_unsure_time_is_no_false_alarm(measured, mark, precision, chance):
    rows = f"a.wav,2,2.5,POS,NEG\nb.wav,4,7,{mark},{mark}\n"
    figures = measured(f"file,onset,offset,dog,gate\n{rows}")
    assert figures["event_precision"] == precision
    assert figures["per_class"]["dog"]["chance"]["clip_map"] == chance


@pytest.mark.parametrize("form", ["audacity", "csv"])
def test_evaluate_finds_the_names_that_predict_prints(built, tmp_path, monkeypatch, capsys, form):
    monkeypatch.chdir(tmp_path)
    for name, source in (("-k3.wav", "a.wav"), ("b.wav", "b.wav")):
        Path(name).write_bytes((built / "new" / source).read_bytes())
    assert main(["predict", str(built / MODEL), ".", "--format", form]) == 0
    Path("events.txt").write_text(events := capsys.readouterr().out)
    assert events.startswith("-k3.wav\t") if form == "audacity" else "\n'-k3.wav," in events
    assert main(["evaluate", str(built / MODEL), ".", "--truth", "events.txt", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["files"], figures["event_f1"]) == (2, 1)


def test_unsure_time_is_neither_learned_from_nor_measured(here):
    overlay, truth = write_field(here, count=32, seconds=6)
    truth["present"] = np.where(np.arange(len(truth)) % 5, "yes", "unsure")
    truth.to_csv("truth.tsv", sep="\t", index=False)
    overlay["corpora"]["mine"] = {"source": "recordings", "annotations": "truth.tsv"}
    _, reports = report(overlay)
    split = pd.read_csv("results/mine/splits/fold0.csv")
    assert split.groupby("path")["set"].nunique().max() == 1
    pairs = split.merge(truth, left_on="path", right_on="filename")
    inside = pairs[(pairs["onset"] < pairs["end"]) & (pairs["offset"] > pairs["start"])]
    assert inside["present"].tolist() == ["yes"] * truth["present"].eq("yes").sum()
    assert pd.read_csv(reports / "tagging_summary.csv")["segment_f1"].item() > 0.7


def test_a_corpus_with_annotations_gets_the_same_measures_cross_validated(here):
    overlay, _ = write_field(here, count=32, seconds=6)
    overlay["corpora"]["mine"] = {"source": "recordings", "annotations": "truth.tsv"}
    study, reports = report(overlay)
    tagging.plot_tagging(study).execute()
    (overall,) = pd.read_csv(reports / "tagging_summary.csv").itertuples()
    assert overall.segment_f1 > 0.7 > 0.3 > overall.segment_f1_chance
    assert pd.read_csv(reports / "tagging.csv")["psds"].min() > 0.7


def test_a_recording_that_an_exemplar_was_cut_from_is_learned_from_but_not_measured(here):
    overlay, truth = write_field(here, count=20, seconds=8)
    name, onset, _, label = truth.iloc[0]
    samples = soundfile.read(f"recordings/{name}")[0][round((onset - 0.3) * FIELD_RATE) :]
    write_audio(here / f"clean/{label}.flac", samples[: round(1.2 * FIELD_RATE)], FIELD_RATE)
    overlay["corpora"]["mine"]["exemplars"] = "clean"
    report(overlay)
    tested = pd.concat(map(pd.read_csv, here.glob("results/mine/tagging/mil/*/held_out.csv")))
    assert set(tested["path"]) == {f"{number}.wav" for number in range(20)} - {name}
    digests = pd.read_csv("results/mine/recordings.csv", index_col="path")["digest"]
    assert digests[name] in weaksound.load_model(MODEL).model.digests
