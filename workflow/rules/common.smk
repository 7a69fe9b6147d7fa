# The checked settings, and the glue between a rule and its step in weaksound.study.steps.
#
# A step declares what its jobs read, write and need, and the function that they call. A finished job
# leaves a record of that in the study's folder, so what is out of date depends neither on dates nor
# on .snakemake/. See docs/adding-a-step.md.

import functools
import sys

from weaksound.core.errors import InputError
from weaksound.study import authorship, budget, graph, labels, slurm, sources, staleness
from weaksound.study.archive import use_listing
from weaksound.study.loading import load_settings
from weaksound.study.progress import Progress
from weaksound.study.tidying import Tidying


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
REPORTS = f"{STUDY.folder}/reports"
TIDYING = Tidying(STUDY)

# The outputs that the HTML report shows, each with its caption and its category.
SHOWN = {
    "{figure}.png": ("figure", "Figures"),
    "sweep.png": ("sweep", "Figures"),
    "scenes.png": ("scenes", "Figures"),
    "tagging.png": ("tagging", "Figures"),
    "confusion.png": ("confusion", "Diagnostics"),
    "curves.png": ("curves", "Diagnostics"),
    "atoms.png": ("atoms", "Diagnostics"),
    "tables.html": ("tables", "Tables"),
    "provenance.html": ("provenance", "Tables"),
    "claims.html": ("claims", "Claims"),
}

checked(staleness.ignore_dates)
if workflow.is_main_process:
    staleness.renew_marker()
else:
    use_listing(STUDY)


def say(lines):
    for line in lines:
        logger.warning(line)


def unfinished_jobs():
    jobs = workflow.dag.needrun_jobs()
    return [(job.rule.name, tuple(job.wildcards.items())) for job in jobs]


# A handler of the log, since a dry run calls no hook, and none is called between jobs.
if workflow.is_main_process:
    logger.addHandler(Progress(STUDY, unfinished_jobs, logger.warning))


onstart:
    say(TIDYING.start())
    if workflow.executor_plugin.name == "slurm":
        say(slurm.end_forgotten_jobs())


onsuccess:
    say(TIDYING.finish())


onerror:
    say(TIDYING.finish())


wildcard_constraints:
    **graph.wildcard_patterns(STUDY),


def planned_by(function, wildcards):
    """Call a function that takes what a step does: the job's study, and its keywords."""
    values = dict(wildcards.items())
    return function(graph.study_of(STUDY, values), **graph.keywords_of(values))


@functools.cache
def plan_job(step, **wildcards):
    return checked(graph.job_of, STUDY, step, wildcards)


def job_of(step):
    """Return a function from wildcards to the step's job."""
    return lambda wildcards: plan_job(step, **dict(wildcards.items()))


def trigger(is_current):
    return ancient(staleness.CHANGED) if is_current else staleness.CHANGED


def inputs_of(step):
    """Return an input function: the job's inputs, and the trigger if it is out of date."""

    def inputs(wildcards):
        job = job_of(step)(wildcards)
        # A compute node runs the job that it is sent, and has nothing to decide.
        is_current = workflow.is_main_process and checked(job.is_current)
        if workflow.is_main_process and not is_current:
            checked(authorship.check_outputs, job)
        paths = [*map(str, job.inputs), *earlier_files(job, is_current)]
        return [*paths, trigger(is_current)]

    return inputs


def earlier_files(job, is_current):
    """Return the files that a job only comes after, if it has to wait for them.

    They cannot simply be ancient inputs: once the job that makes one has to run, Snakemake no longer
    checks any job behind it. So a current job has none, unless it is itself the target.
    """
    if not is_current:
        return [str(path) for path in job.after]
    is_target = str(job.products[0]) in workflow.dag_settings.targets
    return [ancient(str(path)) for path in job.after] if is_target else []


def outputs_of(step):
    """Return the step's outputs, with its folders and the files of the HTML report marked."""
    outputs = []
    for path in step.patterns(STUDY, graph.rule_folder(STUDY, step)):
        if path.endswith("/"):
            path = directory(path.removesuffix("/"))
        elif Path(path).name in SHOWN:
            caption, category = SHOWN[Path(path).name]
            path = report(path, caption=f"../report/{caption}.rst", category=category)
        outputs.append(path)
    return outputs


def resources_of(step):
    """Return the step's memory and run time, which double with every attempt, and its GPU."""
    if step.is_local:
        return {}

    def doubling(amount):
        def resource(wildcards, attempt):
            first = planned_by(amount, wildcards) if callable(amount) else amount
            return budget.scaled(first, attempt)

        return resource

    def gpus(wildcards):
        return int(planned_by(step.uses_gpu, wildcards))

    resources = {"mem_mb": doubling(step.mem_mb), "runtime": doubling(step.minutes)}
    if step.uses_gpu:
        resources["gpu"] = gpus
        if STUDY.gpu_partition:
            resources["slurm_partition"] = partition_by(gpus)
    return resources


def partition_by(gpus):
    """Return the resource that sends GPU jobs to their partition, and leaves the others be."""
    defaults = workflow.resource_settings.default_resources or {}
    default = defaults.get("slurm_partition")

    def partition(wildcards, input, attempt, threads, rulename, async_run):
        if gpus(wildcards):
            return STUDY.gpu_partition
        context = dict(input=input, attempt=attempt, threads=threads, rulename=rulename)
        return (
            default
            and default.evaluate(wildcards, **context, async_run=async_run).value
        )

    return partition


def publishing_trigger(wildcards):
    return trigger(checked(TIDYING.plan_copy, wildcards.name))


def default_targets(wildcards):
    """Return the reports of the corpus's labels, and those of its archive."""
    entry, names = STUDY.entry, []
    has_labels = checked(labels.learns_from_labels, STUDY)
    if entry.is_tagged and has_labels:
        names += ["tagging.pdf", "suspects.csv"]
    is_stored = STUDY.surveying not in STUDY.model_names  # such a model does not search
    if entry.is_tagged or ((entry.exemplars or entry.verdicts) and not is_stored):
        names += ["review.html", "questions.csv"]
    elif not entry.archive:
        names += ["figure1.pdf", "figure2.pdf", "claims.csv"]
        names += ["curves.png", "provenance.html"]
    if entry.archive:
        names += ["detections.csv", "files.csv", "survey.csv", "survey.pdf"]
        names += ["presence.csv", "presence_evidence.csv"]
        names += ["presence.html", "presence_questions.csv"]
    if entry.audit:
        names += ["audit.html", "audit_questions.csv", "audit.csv"]
        names += ["audit_thresholds.csv"]
    return [f"reports/{name}" for name in names]
