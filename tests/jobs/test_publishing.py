from weaksound.study.publishing import is_published, publish


def test_reports_hold_one_studys_copies_and_the_users_own_files(tmp_path):
    copies = tmp_path / "reports"
    for study, names in (("a", ["figure1.pdf", "figure2.pdf"]), ("b", ["figure2.pdf"])):
        (tmp_path / study).mkdir()
        for name in names:
            (tmp_path / study / name).write_text(study)
    publish(tmp_path / "a", copies)
    (copies / "notes.txt").write_text("mine")
    assert is_published(tmp_path / "a/figure2.pdf", copies / "figure2.pdf")
    assert not is_published(tmp_path / "b/figure2.pdf", copies / "figure2.pdf")

    publish(tmp_path / "b", copies)
    shown = {path.name: path.read_text() for path in copies.glob("[!.]*")}
    assert shown == {"figure2.pdf": "b", "notes.txt": "mine"}
    assert (tmp_path / "a/figure1.pdf").read_text() == "a"
