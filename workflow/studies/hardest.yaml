# `reports/comparison_intervals.csv`: our models in the paper's hardest cell, on the DCASE 2016 events.
corpus: dcase2016
study: hardest
segments: {train: 2000}
variants:
  mil_and_pretrained: {model: fusion, models: [mil, pretrained]}
models: [exemplar, mil_no_exemplars, mil, pretrained, mil_and_pretrained]
comparison: {n_ovl: 100, n_lbl: 1, n_tr: 2000}
