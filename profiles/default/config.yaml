# Loaded by itself. Resources stay in the rules: defaults here would wipe those of --profile.
rerun-incomplete: true
# The jobs are many and alike, so solving for the best schedule only costs time.
scheduler: greedy
# Changes of settings, code and data are found from each job's record, and show as a newer
# input. Snakemake's other triggers would also fire on a reinstall, or on an edit to a comment.
rerun-triggers: [mtime]
