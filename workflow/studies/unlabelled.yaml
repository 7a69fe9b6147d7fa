# `reports/sweep.pdf`: accuracy on the DCASE 2016 events with 0, 150 and 450 unlabelled segments
# beside the same 50 labelled ones. `reports/comparison.csv` has all 500 labelled.
corpus: dcase2016
study: unlabelled
folds: 2
segments: {train: 500, validation: 40, test: 10}
models: [lrm_nmd, mil]  # the others would learn from the 50 alone
comparison: {n_ovl: 0, n_lbl: [1, 5], n_tr: 500}
sweep:
  comparison.n_tr, labels.unlabelled: [[50, 0], [200, 0.75], [500, 0.9]]
