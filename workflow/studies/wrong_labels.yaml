# `reports/sweep.pdf`: accuracy on the DCASE 2016 events against the share of wrong labels.
corpus: dcase2016
study: wrong_labels
folds: 1  # raise it to 4 for narrower intervals
segments: {train: 50, validation: 40, test: 10}
cnn: {max_segments: 1000}  # too few to converge, as the figure will say; null for the full run
variants:
  cnn_lq: {model: cnn, loss: lq}
models: [lrm_nmd, cnn, cnn_lq, mil]
comparison: {n_ovl: 0, n_lbl: 5, n_tr: 50}
sweep: {labels.wrong: [0, 0.2, 0.4]}
