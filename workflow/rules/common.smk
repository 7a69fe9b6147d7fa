# The checked settings, and the glue between a rule and its step in weaksound.study.steps.
#
# A step plans a job: its function, its inputs and the settings that it reads. A finished job leaves
# that recipe in the study's folder, so what is out of date does not depend on .snakemake/.

import functools
import re
import sys
import uuid

from weaksound.core.errors import InputError
from weaksound.jobs.publishing import is_published
from weaksound.study import budget, plan, slurm, sources
from weaksound.study.loading import load_settings
from weaksound.study.steps import corpus, features, mixing, reports, runs, tagging


def checked(function, *args, **kwargs):
    """Call `function`, and stop with one line if a setting is at fault."""
    try:
        return function(*args, **kwargs)
    except InputError as error:
        # Snakemake would bury any exception, SystemExit included, in a traceback.
        print(f"Error: {error}", file=sys.stderr, flush=True)
        sys.exit(1)


STUDY = checked(load_settings, config)
checked(sources.check_ownership, STUDY)

ENVIRONMENT = str(Path(workflow.basedir, "environment.yml"))
RESULTS = str(STUDY.folder)
REPORTS = f"{RESULTS}/reports"
LOGS = f"{RESULTS}/logs"
BENCHMARKS = f"{RESULTS}/benchmarks"
DATA = str(sources.data_folder(STUDY))

# Newer than any result. It is an input of every job, but an ancient one unless the job is stale.
CHANGED = Path(".snakemake", "settings-code-or-data-changed")
if workflow.is_main_process:
    CHANGED.parent.mkdir(exist_ok=True)
    CHANGED.write_text(uuid.uuid4().hex)
    slurm.end_forgotten_jobs()


wildcard_constraints:
    model="|".join(map(re.escape, STUDY.model_names)),
    kind="|".join(map(re.escape, STUDY.feature_forms)),
    fold=r"0|[1-9]\d*",
    n_ovl=r"100|[1-9]?\d",
    n_lbl=r"[1-9]\d*",
    task=f"runs|{plan.whole_task(STUDY)}",
    place=plan.PLACE,
    table="|".join(reports.TABLES),
    figure="|".join(plan.FIGURES),


def run_of(wildcards):
    return plan.RunKey.parse(wildcards.model, wildcards.get("place", ""))


@functools.cache
def plan_job(step, **keywords):
    return checked(step, STUDY, **keywords)


def job_of(step):
    """Return a function from wildcards to the step's job."""

    def job(wildcards):
        if "model" in wildcards.keys():
            return plan_job(step, key=run_of(wildcards))
        return plan_job(
            step,
            **{
                k: int(v) if k in ("fold", "n_ovl", "n_lbl") else v
                for k, v in wildcards.items()
            },
        )

    return job


def trigger(is_current):
    return ancient(str(CHANGED)) if is_current else str(CHANGED)


def inputs_of(step):
    """Return an input function: the job's inputs, and the trigger of a changed recipe."""

    def inputs(wildcards):
        job = job_of(step)(wildcards)
        return [*map(str, job.inputs), trigger(job.is_current())]

    return inputs


def publishing_trigger(wildcards):
    name = wildcards.name
    return trigger(is_published(Path(REPORTS, name), Path("reports", name)))


def doubling(amount):
    """Return a resource that doubles with every attempt; `amount` may depend on the wildcards."""
    return lambda wildcards, attempt: budget.scaled(
        amount(wildcards) if callable(amount) else amount, attempt
    )


def of_run(estimate):
    return doubling(lambda wildcards: estimate(STUDY, run_of(wildcards)))


def gpus(wildcards):
    if "kind" in wildcards.keys():
        return int(STUDY.device_of(STUDY.kind_of(wildcards.kind)) == "cuda")
    return int(runs.device_of(STUDY, run_of(wildcards)) == "cuda")


def gpu_partition():
    """Return the resource that sends GPU jobs to their partition, and leaves the others be."""
    if STUDY.gpu_partition is None:
        return {}
    default = (workflow.resource_settings.default_resources or {}).get(
        "slurm_partition"
    )

    def partition(wildcards, input, attempt, threads, rulename, async_run):
        if gpus(wildcards):
            return STUDY.gpu_partition
        context = dict(input=input, attempt=attempt, threads=threads, rulename=rulename)
        return (
            default
            and default.evaluate(wildcards, **context, async_run=async_run).value
        )

    return {"slurm_partition": partition}


def as_table(stem):
    return multiext(stem, ".csv", ".tex")


def shown(name, caption, category):
    """Return a report's path, marked for the HTML report."""
    return report(
        f"{REPORTS}/{name}", caption=f"../report/{caption}.rst", category=category
    )


def default_targets(wildcards):
    """Return both figures and all that the HTML report shows, or a tagged corpus's reports."""
    if STUDY.entry.is_tagged:
        return ["reports/tagging.pdf", "reports/suspects.csv", "reports/review.html"]
    names = "figure1.pdf", "figure2.pdf", "claims.csv", "curves.png", "provenance.html"
    return [f"reports/{name}" for name in names]
