# Loaded by itself. Resources stay in the rules: defaults here would wipe those of --profile.
rerun-incomplete: true
# The jobs are many and alike, so solving for the best schedule only costs time.
scheduler: greedy
# All but software-env: jobs run in the active environment, so editing its file changes no result.
rerun-triggers: [code, input, mtime, params]
