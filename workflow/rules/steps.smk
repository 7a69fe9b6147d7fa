# A rule for each step of weaksound.study.steps, under the step's name.
#
# The steps state each rule's files and resources. docs/architecture.md says where to find which.


for step in graph.steps_of(STUDY):
    folder, job_name = graph.rule_folder(STUDY, step), graph.log_name(STUDY, step)

    rule:
        name:
            step.name
        input:
            inputs_of(step),
        output:
            outputs_of(step),
        log:
            f"{folder}/logs/{job_name}.log",
        benchmark:
            f"{folder}/benchmarks/{job_name}.tsv"
        retries: None if step.retries else 0
        localrule: step.is_local
        conda:
            ENVIRONMENT
        threads: step.threads
        resources:
            **resources_of(step),
        params:
            job=job_of(step),
        script:
            "../scripts/job.py"

    workflow.get_rule(step.name).docstring = step.plan.__doc__
