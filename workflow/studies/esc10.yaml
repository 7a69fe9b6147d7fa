# `reports/scenes.pdf` on ESC-10's official folds, with ours beside the talk's models.
corpus: esc10
scenes:
  models: [mfcc_gmm, mfcc_hmm, mfcc_svm, ivector, nmf, cnmf, tnmf, dnn, mil, pretrained, fusion]
