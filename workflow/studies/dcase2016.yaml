# The figures on the DCASE 2016 events, on a grid that two cores finish in under an hour.
corpus: dcase2016
segments: {train: 2000, validation: 100}
cnn: {max_segments: 6000, patience: 3000}
figure1:
  n_lbl: [1, 5]
  n_tr: {lrm_nmd: [50, 500], cnn: [50, 2000], default: [50, 2000]}
figure2:
  n_ovl: [0, 100]
  n_lbl: [1, 5]
  n_tr: {lrm_nmd: 500, cnn: 2000}
