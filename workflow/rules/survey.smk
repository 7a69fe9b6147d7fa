# An archive: from its files to stored vectors, and on to events and the reports on them.


rule manifest:
    """Say what each file of the archive is, from its path and its header."""
    input:
        inputs_of(archive.manifest),
    output:
        outputs_of(archive.manifest),
    log:
        f"{LOGS}/manifest.log",
    benchmark:
        f"{BENCHMARKS}/manifest.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(archive.manifest),
    script:
        "../scripts/job.py"


rule fit_axes:
    """Fit the axes of the archive's vectors, once."""
    input:
        inputs_of(archive.fit_axes),
    output:
        outputs_of(archive.fit_axes),
    log:
        f"{LOGS}/fit_axes/{{kind}}/{{dimensions}}.log",
    benchmark:
        f"{BENCHMARKS}/fit_axes/{{kind}}/{{dimensions}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(archive.fit_axes),
    params:
        job=job_of(archive.fit_axes),
    script:
        "../scripts/job.py"


rule archive_features:
    """Store the vectors of one shard of the archive."""
    input:
        inputs_of(archive.archive_features),
    output:
        outputs_of(archive.archive_features),
    log:
        f"{LOGS}/archive_features/{{shard}}.log",
    benchmark:
        f"{BENCHMARKS}/archive_features/{{shard}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(archive.archive_features),
    params:
        job=job_of(archive.archive_features),
    script:
        "../scripts/job.py"


rule detect:
    """Find the events in a batch of shards."""
    input:
        inputs_of(survey.detect),
    output:
        outputs_of(survey.detect),
    log:
        f"{LOGS}/detect/{{batch}}.log",
    benchmark:
        f"{BENCHMARKS}/detect/{{batch}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(survey.detect),
    params:
        job=job_of(survey.detect),
    script:
        "../scripts/job.py"


rule tabulate_survey:
    """Write detections.csv, files.csv and survey.csv."""
    input:
        inputs_of(survey.tabulate),
    output:
        outputs_of(survey.tabulate),
    log:
        f"{LOGS}/tabulate_survey.log",
    benchmark:
        f"{BENCHMARKS}/tabulate_survey.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(survey.tabulate),
    script:
        "../scripts/job.py"


rule plot_survey:
    """Draw the activity by hour and by day, at each site."""
    input:
        inputs_of(survey.plot),
    output:
        outputs_of(survey.plot),
    log:
        f"{LOGS}/plot/survey.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(survey.plot),
    script:
        "../scripts/job.py"


rule clips:
    """Export the best detections of each class as short sound files."""
    input:
        inputs_of(survey.clips),
    output:
        outputs_of(survey.clips),
    log:
        f"{LOGS}/clips.log",
    benchmark:
        f"{BENCHMARKS}/clips.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(survey.clips),
    params:
        job=job_of(survey.clips),
    script:
        "../scripts/job.py"
