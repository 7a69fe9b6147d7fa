# `make demo`: a few minutes on two cores, on generated sounds.
corpus: synthetic
study: demo
folds: 2
segments: {train: 400, validation: 60, test: 40}
cnn: {max_segments: 1500}  # too few to converge, as the figure will say
figure1:
  n_lbl: [1, 5]
  n_tr: {lrm_nmd: [50, 200], cnn: [50, 400], default: [50, 400]}
figure2:
  n_ovl: [0, 50, 100]
  n_lbl: [1, 5]
  n_tr: {lrm_nmd: 200, cnn: 400, default: 400}
