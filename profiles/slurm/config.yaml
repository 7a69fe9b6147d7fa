# snakemake reports/figure2.pdf --profile profiles/slurm; see docs/running.md
executor: slurm
jobs: 100
# Also the most that one group asks for: its members then run one after another.
cores: 1
local-cores: 1
# Each attempt doubles a job's memory and run time.
retries: 2
latency-wait: 60
show-failed-logs: true

default-resources:
  mem_mb: 2000
  runtime: 10
  # slurm_account: my_account
  # slurm_partition: my_partition

# Jobs of a few seconds share a submission.
groups:
  draw: labels
  label: labels
  score: scores
group-components:
  labels: 4
  scores: 20
