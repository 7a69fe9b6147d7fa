# `reports/comparison_intervals.csv`: every weak-label model in the same cells.
# It goes after a corpus's overlay: --configfile dcase2016.yaml comparison.yaml
models: [exemplar, lrm_nmd, cnn, mil_no_exemplars, mil]
