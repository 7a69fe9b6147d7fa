# The checked settings, and the functions that turn wildcards into inputs and parameters.

import functools
import sys

from weaksound.errors import InputError
from weaksound.models.registry import MODELS
from weaksound.pipeline import budget, plan, sources
from weaksound.pipeline.digests import code_digest
from weaksound.settings.loading import load_settings
from weaksound.settings.signal import EXTRACTORS


def checked(function, *args, **kwargs):
    """Call `function`, and stop with one line if a setting is at fault."""
    try:
        return function(*args, **kwargs)
    except InputError as error:
        # Snakemake would bury any exception, SystemExit included, in a traceback.
        print(f"Error: {error}", file=sys.stderr, flush=True)
        sys.exit(1)


SETTINGS = checked(load_settings, config)
ENVIRONMENT = str(Path(workflow.basedir, "environment.yml"))
FOLDS = range(SETTINGS.fold_count)

RESULTS = f"results/{SETTINGS.name}"
LOGS = f"{RESULTS}/logs"
BENCHMARKS = f"{RESULTS}/benchmarks"
DATA = sources.data_folder(SETTINGS)
RUN = "{model}/fold{fold}/ovl{n_ovl}/lbl{n_lbl}/tr{n_tr}"
# Whole recordings have one class each in the scenes study, and any number of tags in tagging.
TASK = "tagging" if SETTINGS.entry.tags else "scenes"

checked(sources.check_ownership, SETTINGS, Path(RESULTS, "corpus.json"))


wildcard_constraints:
    model="|".join(MODELS),
    kind="|".join(EXTRACTORS),
    fold=r"0|[1-9]\d*",
    n_ovl=r"100|[1-9]?\d",
    n_lbl=r"[1-9]\d*",
    n_tr=r"[1-9]\d*",
    grid="|".join(plan.GRIDS),
    figure="|".join(plan.FIGURES),


def code(script, *plugins):
    """Return a parameter that changes when the script, or any module behind it, does."""
    path = Path(workflow.basedir, "workflow", "scripts", script)
    return code_digest(path, *filter(None, plugins))


def model_code(script):
    return lambda wildcards: code(script, MODELS[wildcards.model].code)


def extractor_code(script):
    return lambda wildcards: code(script, EXTRACTORS[wildcards.kind])


def corpus_title(wildcards):
    """A function, because Snakemake would read braces in a plain string as wildcards."""
    return SETTINGS.title


def model_settings(wildcards):
    return SETTINGS.settings_of(wildcards.model).model_dump()


def model_device(wildcards):
    return SETTINGS.device_of(wildcards.model)


def model_gpus(wildcards):
    return int(model_device(wildcards) == "cuda")


def doubling(amount):
    """Return a resource that doubles with every attempt; `amount` may depend on the wildcards."""
    return lambda wildcards, attempt: budget.scaled(
        amount(wildcards) if callable(amount) else amount, attempt
    )


def run_of(wildcards):
    numbers = (int(getattr(wildcards, field)) for field in plan.Run._fields[1:])
    return plan.Run(wildcards.model, *numbers)


def run_files(runs, name):
    return [f"{RESULTS}/runs/{RUN}/{name}".format(**run._asdict()) for run in runs]


def grid_runs(grid):
    return checked(plan.grid_runs, SETTINGS, grid)


def feature_files(pattern):
    """Return an input function: `pattern` for each kind of feature that the model reads."""
    return lambda wildcards: expand(
        pattern, kind=SETTINGS.feature_kinds(wildcards.model), **wildcards
    )


def member_models(pattern):
    """Return an input function: `pattern` for each model that a fusion combines."""

    def members(wildcards):
        if "n_tr" in wildcards.keys():
            checked(plan.check_run, SETTINGS, run_of(wildcards))
        else:
            fold = int(wildcards.get("fold", 0))
            checked(plan.check_model, SETTINGS, wildcards.model, fold)
        names = SETTINGS.members(wildcards.model)
        return expand(pattern, **{**wildcards, "model": names})

    return members


def fold_files(task, models, name):
    """Return a file of every fold of the study on whole recordings."""
    checked(plan.require_tags if task == "tagging" else plan.require_events, SETTINGS)
    for model in models:
        checked(plan.check_model, SETTINGS, model)
    pattern = f"{RESULTS}/{task}/{{model}}/fold{{fold}}/{name}"
    return expand(pattern, model=models, fold=FOLDS)


def local_state(*keys):
    """Return a parameter that changes when the corpus entry's local files do."""
    state = functools.cache(lambda: checked(sources.local_state, SETTINGS, *keys))
    return lambda wildcards: state()


def entry_settings(*keys):
    return SETTINGS.entry.model_dump(include=set(keys))


def with_picture(stem, caption, category):
    """Return a figure's outputs: a PDF to print, and a PNG for the report."""
    return {
        "pdf": f"reports/{stem}.pdf",
        "png": report(
            f"reports/{stem}.png",
            caption=f"../report/{caption}.rst",
            category=category,
        ),
    }


def default_targets(wildcards):
    """Return both figures and all that the HTML report shows, or a tagged corpus's reports."""
    if SETTINGS.entry.tags:
        return ["reports/tagging.pdf", "reports/suspects.csv"]
    return ["reports/figure1.pdf", "reports/figure2.pdf", "reports/provenance.html"]
