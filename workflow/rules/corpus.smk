# From a source to checked tables of recordings, and their splits.


if STUDY.entry.synthetic_takes:

    rule synthesise:
        """Generate the built-in corpus."""
        input:
            inputs_of(corpus.synthesise),
        output:
            outputs_of(corpus.synthesise),
        log:
            f"{DATA}/synthesise.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            job=job_of(corpus.synthesise),
        script:
            "../scripts/job.py"

elif not sources.is_folder(STUDY):

    rule download:
        """Fetch a zip or tar file, and unpack its recordings."""
        input:
            inputs_of(corpus.download),
        output:
            outputs_of(corpus.download),
        log:
            f"{DATA}/download.log",
        retries: 0
        # Compute nodes often have no network.
        localrule: True
        conda:
            ENVIRONMENT
        params:
            job=job_of(corpus.download),
        script:
            "../scripts/job.py"


rule index:
    """Decode and check the recordings that the corpus uses: audio.csv."""
    input:
        inputs_of(corpus.index),
    output:
        outputs_of(corpus.index),
    log:
        f"{LOGS}/index.log",
    benchmark:
        f"{BENCHMARKS}/index.tsv"
    retries: 0
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        **resources_of(corpus.index),
    params:
        job=job_of(corpus.index),
    script:
        "../scripts/job.py"


rule annotate:
    """Join the recordings with their labels: recordings.csv and annotations.csv."""
    input:
        inputs_of(corpus.annotate),
    output:
        outputs_of(corpus.annotate),
    log:
        f"{LOGS}/annotate.log",
    benchmark:
        f"{BENCHMARKS}/annotate.tsv"
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(corpus.annotate),
    script:
        "../scripts/job.py"


rule split:
    """Assign the recordings to the sets of one fold, or of the final model."""
    input:
        inputs_of(corpus.split),
    output:
        outputs_of(corpus.split),
    log:
        f"{LOGS}/split/{{split}}.log",
    benchmark:
        f"{BENCHMARKS}/split/{{split}}.tsv"
    wildcard_constraints:
        split=r"fold(0|[1-9]\d*)|final",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(corpus.split),
    script:
        "../scripts/job.py"
