# A plug-in, two variants and three repeats; docs/worked-study.md runs it at two SNRs.
corpus: dcase2016
plugins: [examples/tiny_net.py]
variants:
  untrained: {model: lrm_nmd, iterations: 0}
  wide_net: {model: tiny_net, channels: 128}
models: [lrm_nmd, untrained, tiny_net, wide_net]
repeats: 3
folds: 1
segments: {train: 200, validation: 20, test: 20, background: {source: noise}}
comparison: {n_ovl: 0, n_lbl: 5, n_tr: 200}
