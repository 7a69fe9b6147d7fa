"""Which edits count as a change of logic."""

import pytest

from helpers import ROOT
from weaksound.core.plugins import load_plugins
from weaksound.models.registry import MODELS
from weaksound.study.digests import PLUMBING, logic_digest

PLUGIN = '''"""A model."""
import math
import json
from weaksound import plugin
from my_helper import SCALE

class Mine:
    def tag(self, clips):
        return math.pi * SCALE

plugin.register_model("mine", plugin.Entry("Mine", Mine))
'''


@pytest.mark.parametrize(
    ("name", "old", "new", "matters"),
    [
        ("mine.py", "A model.", "Another text.", False),
        ("mine.py", "math.pi * SCALE", "(math.pi\n  * SCALE)  # why", False),
        ("mine.py", "clips):", 'clips: list) -> float:\n        """Tag."""', False),
        ("mine.py", "import math\nimport json", "import json\n\nimport math", False),
        ("mine.py", "math.pi", "math.e", True),
        ("mine.py", "import math", "import cmath as math", True),
        ("my_helper.py", "2", "2  # twice", False),
        ("my_helper.py", "2", "3", True),
    ],
)
def test_only_logic_counts(here, forget_plugins, name, old, new, matters):
    def digest():
        forget_plugins()
        load_plugins(["mine.py"])
        return logic_digest(MODELS["mine"].code)

    (here / "mine.py").write_text(PLUGIN)
    (here / "my_helper.py").write_text("SCALE = 2\n")
    before = digest()
    (here / name).write_text((here / name).read_text().replace(old, new))
    assert (digest() != before) == matters


def pretend_to_edit(monkeypatch, module):
    edited = ROOT / "workflow/weaksound" / module
    read = type(edited).read_bytes
    monkeypatch.setattr(type(edited), "read_bytes", lambda p: read(p) + b"\nX = 1" * (p == edited))


@pytest.mark.parametrize(
    ("module", "affected"),
    [
        ("models/cnn/bilinear.py", {"cnn"}),
        ("models/lrm_nmd/packs.py", {"lrm_nmd", "cnmf"}),
        ("models/shared/cepstra.py", {"exemplar", "ivector", "mfcc_gmm", "mfcc_hmm", "mfcc_svm"}),
        ("models/cnn/spec.py", set()),
        ("models/base.py", {name for name, entry in MODELS.items() if entry.code}),
        ("core/errors.py", set()),
    ],
)
def test_an_edit_reaches_the_models_that_use_it(forget_plugins, monkeypatch, module, affected):
    def digests():
        forget_plugins()
        return {name: logic_digest(entry.code) for name, entry in MODELS.items()}

    before = digests()
    pretend_to_edit(monkeypatch, module)
    assert {name for name, digest in digests().items() if digest != before[name]} == affected


@pytest.mark.parametrize(
    ("module", "function"),
    [
        ("runs/tasks/excerpts.py", "runs.training:train"),
        ("runs/training.py", "runs.training:train"),
        ("core/scores.py", "runs.scoring:score"),  # the fusion
        ("tagging/pointing.py", "tagging.pointing:point"),
        ("audio/waveforms.py", "store.recording_features:recording_features"),
    ],
)
def test_code_is_logic_unless_it_is_declared_plumbing(
    forget_plugins, monkeypatch, module, function
):
    def digests():
        forget_plugins()
        return [logic_digest(f"weaksound.{own}") for own in (function, "corpus.download:download")]

    before = digests()
    pretend_to_edit(monkeypatch, module)
    assert [old != new for old, new in zip(before, digests(), strict=True)] == [True, False]


def test_every_module_that_is_declared_plumbing_exists():
    library = ROOT / "workflow/weaksound"
    assert [own for own in PLUMBING if not list(library.glob(f"{own.replace('.', '/')}.py"))] == []
