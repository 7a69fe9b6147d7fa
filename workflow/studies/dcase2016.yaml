# The paper's figures on the DCASE 2016 events. Figure 2 is whole, and Figure 1 has the cells that the
# paper's claims rest on. For a small machine, add: --config folds=2 'figure2={n_lbl: [1, 5]}'
corpus: dcase2016
figure1:
  n_lbl: [1, 5]
  n_tr: {cnn: [50, 100, 200, 1000, 10000]}
