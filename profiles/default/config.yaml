# Loaded by itself. Resources stay in the rules: defaults here would wipe those of --profile.
rerun-incomplete: true
# The jobs are many and alike, so solving for the best schedule only costs time.
scheduler: greedy
