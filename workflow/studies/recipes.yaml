# Figure 1 and the claims, with the CNN as published beside ours on the smallest sets.
# It goes after a corpus's overlay: --configfile dcase2016.yaml recipes.yaml
variants:
  cnn_paper: {model: cnn, recipe: paper}
models: [lrm_nmd, cnn, cnn_paper]
figure1:
  n_tr: {cnn_paper: [50, 100, 200]}
figure2:
  n_tr: {cnn_paper: 200}  # at 10,000, it would be judged on the claims about overlap too
