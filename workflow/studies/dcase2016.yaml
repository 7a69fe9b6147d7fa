# The paper's figures on the DCASE 2016 events, on a smaller grid. The models keep their defaults.
# For all of Figure 2, add: --config folds=4 'figure2={n_lbl: [1, 2, 3, 4, 5]}'
corpus: dcase2016
folds: 2
figure1:
  n_lbl: [1, 5]
  n_tr: {cnn: [50, 100, 200, 1000, 10000]}
figure2:
  n_lbl: [1, 5]
