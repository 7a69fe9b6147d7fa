# From a source to a checked table of recordings, and its folds.

if SETTINGS.entry.synthetic_takes:

    rule synthesise:
        output:
            audio=directory(f"{DATA}/audio"),
            receipt=f"{DATA}/receipt.json",
        log:
            f"{DATA}/synthesise.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            takes=SETTINGS.entry.synthetic_takes,
            code=code("synthesise.py"),
        script:
            "../scripts/synthesise.py"

elif not sources.is_folder(SETTINGS):

    rule download:
        output:
            audio=directory(f"{DATA}/audio"),
            receipt=f"{DATA}/receipt.json",
        log:
            f"{DATA}/download.log",
        retries: 0
        # Compute nodes often have no network.
        localrule: True
        conda:
            ENVIRONMENT
        params:
            name=SETTINGS.corpus,
            entry=entry_settings("source", "checksum", "homepage"),
            state=local_state("source"),
        script:
            "../scripts/download.py"


rule index:
    input:
        **(
            {}
            if sources.is_folder(SETTINGS)
            else {"audio": f"{DATA}/audio", "receipt": f"{DATA}/receipt.json"}
        ),
    output:
        recordings=f"{RESULTS}/recordings.csv",
        corpus=f"{RESULTS}/corpus.json",
    log:
        f"{LOGS}/index.log",
    benchmark:
        f"{BENCHMARKS}/index.tsv"
    retries: 0
    # What it finds wrong with the files should reach the terminal.
    localrule: True
    conda:
        ENVIRONMENT
    threads: 8
    params:
        name=SETTINGS.corpus,
        entry=SETTINGS.entry.model_dump(exclude={"title", "homepage", "folds"}),
        state=local_state("source", "tags", "exemplars"),
        code=code("index.py"),
    script:
        "../scripts/index.py"


rule split:
    input:
        **rules.index.output,
    output:
        f"{RESULTS}/splits/{{split}}.csv",
    log:
        f"{LOGS}/split/{{split}}.log",
    benchmark:
        f"{BENCHMARKS}/split/{{split}}.tsv"
    wildcard_constraints:
        split=r"fold\d+|final",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        seed=SETTINGS.seed,
        parts=SETTINGS.parts,
        code=code("split.py"),
    script:
        "../scripts/split.py"


SPLIT = f"{RESULTS}/splits/fold{{fold}}.csv"
