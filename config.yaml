# The experiment of Meire, Vuegen and Karsmakers (2019). Leave this file as it is, and put what you
# change in an overlay: `snakemake TARGET --configfile my.yaml`. See docs/configuration.md.

corpus: nar  # a key of corpora
study: null  # results go to results/<study>/; null means the corpus's name
seed: 0  # every random choice derives from this
device: cpu  # or cuda, for the models that use torch

corpora:  # docs/configuration.md lists the keys of an entry
  nar:
    title: NAR
    source: http://perception.inrialpes.fr/Free_Access_Data/Data/NAR_Dataset/NAR_dataset.zip
    homepage: https://team.inria.fr/perception/nard/
    # The paper uses 20 of the 22 non-speech classes and does not say which.
    # Leaving out strugling and ziptwo is our assumption.
    classes: [alarmfridge, alarmmicrowave, chair, closemicrowave, cuttlery, drawer, eat,
              openmicrowave, tap, toaster, water, doorclose, doorkey, doorknock, dooropen, paper,
              zipone, fingerclap, handclap, tongue]
    # No checksum is published, so the archive is checked by its contents.
    counts: {alarmfridge: 21, alarmmicrowave: 21, chair: 21, closemicrowave: 21, cuttlery: 21,
             drawer: 21, eat: 21, openmicrowave: 21, strugling: 21, tap: 21, toaster: 21, water: 21,
             doorclose: 20, doorkey: 20, doorknock: 20, dooropen: 20, paper: 20, zipone: 20,
             ziptwo: 20, fingerclap: 20, handclap: 20, tongue: 20}
  dcase2016:  # Grégoire Lafay, IRCCYN; CC BY 3.0
    title: DCASE 2016 task 2 events
    source: https://archive.org/download/dcase2016_task2_train_dev/dcase2016_task2_train_dev.zip
    checksum: md5:4e1b5e8887159193e8624dec801eb9e7
    pattern: '(?:^|/)(?P<label>[A-Za-z]+)\d{3}\.wav$'
  esc10:  # Karol Piczak and the clips' authors; CC BY 3.0
    title: ESC-10
    source: https://github.com/karolpiczak/ESC-10/archive/553c8f1743b9dba6b282e1323c3ca8fa76923448.zip
    pattern: '\d{3} - (?P<label>[^/]+)/(?P<fold>\d)-(?P<group>\d+)-[A-Z]\.ogg$'
    folds: 5
  synthetic:
    title: Built-in household
    synthetic_takes: 20  # generated recordings of each of 20 classes

limits:  # input past these is refused
  unpacked_gb: 50  # of a download, and of an archive's contents
  recording_minutes: 30  # of one recording in a corpus
  mixture_hours: 500  # of all the segments of one fold

folds: 4  # how many run; the corpus is cut into this many parts, but at least four

segments:
  events: 5  # distinct recordings in each
  train: 10000  # the pool; a run takes its first n_tr
  validation: 2000
  test: 200  # mixed from the test recordings, for mean average precision

labels:
  omission: random  # which events lose their label: random, quietest or by_class

features:  # mel magnitudes
  bands: 40
  fmin: 300  # Hz
  fmax: 18000  # Hz; also the top of the constant-Q transform
  frame_ms: 25
  hop_ms: 10
  sample_rate: null  # Hz; null means the corpus's commonest

cqt:  # constant-Q magnitudes, for nmf, cnmf, tnmf and dnn
  fmin: 40  # Hz
  bins_per_octave: 12
  slice_ms: 250  # frames are averaged over slices this long

models: [lrm_nmd, cnn]  # for the figures, the comparison and tagging

# n_ovl is the overlap in percent, n_lbl the labelled events per segment, and n_tr the training
# segments. Under n_tr, `default` serves the models that are not named.
figure1:
  n_ovl: 0
  n_lbl: [1, 2, 3, 4, 5]
  n_tr:
    lrm_nmd: [50, 100, 200, 500, 1000, 2000]
    cnn: [50, 100, 200, 500, 1000, 2000, 5000, 10000]
    default: [50, 100, 200, 500, 1000, 2000]
figure2:
  n_ovl: [0, 25, 50, 75, 100]
  n_lbl: [1, 2, 3, 4, 5]
  n_tr: {lrm_nmd: 500, cnn: 10000, default: 2000}
comparison:  # every model in the same cells
  n_ovl: [0, 100]
  n_lbl: [1, 5]
  n_tr: [50, 2000]

scenes:  # the single-label study
  models: [mfcc_gmm, mfcc_svm, nmf, cnmf, tnmf, dnn, fusion]
  reference: mfcc_svm  # drawn in the figures as the fully supervised line; null for none
