# `reports/scenes.pdf` on ESC-10's official folds, with the two networks beside the talk's models.
corpus: esc10
cnn: {max_segments: 2000}
scenes:
  models: [mfcc_gmm, mfcc_svm, nmf, cnmf, tnmf, dnn, cnn, mil, fusion]
