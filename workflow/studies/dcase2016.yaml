# The figures on the DCASE 2016 events, on a grid for a small machine. The models keep their defaults.
corpus: dcase2016
folds: 2
figure1:
  n_lbl: [1, 5]
  n_tr: {lrm_nmd: [50, 500, 2000], cnn: [50, 10000], default: [50, 2000]}
figure2:
  n_ovl: [0, 100]
  n_lbl: [1, 5]
