# The experiment of Meire, Vuegen and Karsmakers (2019). Leave this file as it is, and put what you
# change in an overlay: `snakemake TARGET --configfile my.yaml`. See docs/configuration.md.

corpus: nar  # a key of corpora
study: null  # results go to results/<study>/; null means the corpus's name
seed: 0  # every random choice derives from this
device: cpu  # or cuda, for the models that use torch
gpu_partition: null  # the SLURM partition of the jobs that use a GPU; null means that of the others
plugins: []  # files or modules that add models or kinds of feature; see docs/adding-a-model.md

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
  dcase2016:  # G. Lafay, IRCCYN; CC BY 3.0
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
repeats: 1  # training seeds per run, on the same splits and mixtures

segments:
  events: 5  # distinct recordings in each
  train: 10000  # the pool; a run takes its first n_tr
  validation: 2000
  test: 200  # mixed from the test recordings, for mean average precision
  background: null  # noise under them, such as {source: noise/, snr_db: [0, 20]}; the paper adds none

labels:
  omission: random  # which events lose their label: random, quietest or by_class
  wrong: 0  # the share of kept labels that name another class, in validation too
  unlabelled: 0  # the share of a run's n_tr segments with no label at all, and known to have none

features:  # mel magnitudes
  bands: 40
  fmin: 300  # Hz
  fmax: 18000  # Hz; also the top of the constant-Q transform
  frame_ms: 25
  hop_ms: 10
  sample_rate: null  # Hz; null means the corpus's commonest

modulation:  # for mil on whole recordings, and for pretrained
  fmax: null  # Hz; null follows the corpus: 0.45 times its lowest rate, but for a few files

cqt:  # constant-Q magnitudes, for nmf, cnmf, tnmf and dnn
  fmin: 40  # Hz
  bins_per_octave: 12
  slice_ms: 250  # frames are pooled over slices this long
  pooling: mean_and_spread  # per bin; the talk's data matrix is `mean`

# For the figures, the comparison and tagging. null means [lrm_nmd, cnn], as in the paper, and for a
# tagged corpus or an archive [pretrained].
models: null
variants: {}  # named settings, used like models, such as untrained: {model: lrm_nmd, iterations: 0}

# n_ovl is the overlap in percent, n_lbl the labelled events per segment, and n_tr the training
# segments. Under n_tr, a variant that is not named follows its model, a plug-in that is derived from
# the CNN follows `cnn`, and `default` serves the rest.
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
# For reports/sweep.pdf: any settings by their dotted names, crossed, in the cells of comparison,
# such as {segments.events: [5, 8], lrm_nmd.sparsity: [1, 5]}. See docs/sweeps.md.
sweep: {}
measure: accuracy  # what Figures 1 and 2 and the sweep draw; or mixture_map, event_f1, psds1, psds2

review:  # an offline page ends at whichever comes first
  questions: 100
  megabytes: 25

survey:  # of a corpus's archive; see docs/survey.md
  model: null  # one of the models, or the path of a stored one; null means the first of models
  threshold: null  # these three override the model's own
  gap: null
  min_duration: null
  any_rate: false  # also score files of too low a sample rate
  forget: []  # folders or patterns whose missing files are gone for good ("*": all); for one run
  clips: 20  # of each class, for the target `clips`
  local_time: null  # the reports' time zone, such as Europe/Madrid; null: as each recorder kept it
  day_starts: 0  # the hour; 12 keeps a night whole

audit:  # of the survey's events; see docs/audit.md
  questions: 100  # on each page
  precision: 0.9  # that reports/audit_thresholds.csv finds thresholds for

scenes:  # the single-label study
  models: [mfcc_gmm, mfcc_hmm, mfcc_svm, ivector, nmf, cnmf, tnmf, dnn, fusion]
  reference: mfcc_svm  # drawn in the figures as the fully supervised line; null for none

# The models. docs/method.md and docs/models.md give the reasons for these values.

lrm_nmd:
  iterations: 200  # the cap; 0 gives the untrained exemplar model
  tolerance: 0.0025  # it has converged when five iterations change the cost by less than this share
  inference_iterations: 50
  atom_frames: 40  # T
  sparsity: 5  # lambda
  label_weight: 5  # eta
  unlabelled_weight: 0.03  # of all unlabelled segments together, where all labelled ones have 1
  scale: 0.25  # L2 norm of an atom, and of the mean exemplar

cnn:  # training is counted in segments seen, so a small set gets as many updates as a large one
  recipe: ours  # or paper: linear input, padding to the longest, plain initial weights, no averaging
  loss: bce  # the paper's cross-entropy; or masked, for missing labels; or lq, for wrong ones
  masked_share: 0.05  # of a batch's absent tags, those with the highest scores, that masked leaves out
  q: 0.7  # of lq: near 0 it is bce, and 1 is the absolute error
  learning_rate: 0.001
  batch_size: 4
  patience: null  # stop this long after the last gain; null: an epoch, or half of the run so far
  max_segments: null  # the cap; null: 30,000 plus 24 epochs
  validate_every: null  # null: a sixth of an epoch, or of the run so far
  validation_segments: 400  # how many of them each check scores
  log_floor: 0.01  # added before the logarithm, as a share of each band's mean
  padding: batch  # to each batch's longest, among similar lengths; the paper's is `longest`
  precision: float32  # or bfloat16, on hardware that has it

pretrained:  # docs/encoders.md has examples
  encoder: openai/whisper-tiny  # or birdnet-2.4, birdnet-3, perch-2; a Hugging Face name, a folder, an .onnx file, or a plug-in's kind of feature
  weights: null  # your own copy of birdnet-2.4, birdnet-3 or perch-2; null: it is downloaded
  revision: null  # of a Hugging Face name: a branch, tag or commit; null: main
  layers: null  # how many of its attention layers run, from 0; null: one of Whisper (in a quicker form) or wav2vec2, and all of AST
  rate: null  # these five are for an .onnx file: the sample rate that it takes, in Hz
  window: null  # the seconds that it hears at once
  hop: null  # the seconds from one window to the next; null: 1, or the window if shorter. Also for those three names, where null is 1.5
  output: null  # the name of its embedding
  peak: null  # each window, less its mean, is scaled to this peak; null: it is left as recorded
  dimensions: 384  # principal axes that are kept
  penalty: 0.003  # L2, on the weights
  iterations: 30  # of L-BFGS

mil:  # also for mil_linear, mil_network and mil_no_exemplars
  on_recordings: linear  # what trains on whole recordings; or network, as on mixtures
  dimensions: 384  # these three are the linear model's, as under pretrained
  penalty: 0.003
  iterations: 30
  steps: 700  # from here on the network's: updates; more if two epochs need more
  max_epochs: 30  # fewer updates on a small set, but 200 at least
  batch_frames: 4000
  learning_rate: 0.004  # the peak of one cycle
  channels: 96
  step_loss: 1  # weight of the loss on every step, beside the loss on clips
  augmentation: 1  # strength; 0 for none
  exemplar_worth: 10  # how many tags one exemplar counts for
  guessing_rounds: 2  # of tagging any unlabelled segments and training on with them

exemplar:
  coefficients: 13  # MFCCs
  smoothing: 15  # frames

nmf:
  atoms: 64
  c: [0.01, 0.03, 0.1, 0.3, 1, 3]  # the regression's C is chosen among these on validation clips
  l1: 0  # above 0 for sparse NMF
  l2: 0.01  # ridge on the codes

cnmf:
  atoms: 64
  c: [0.01, 0.03, 0.1, 0.3, 1, 3]
  atom_slices: 4
  sparsity: 1
  iterations: 40  # in training and at inference

tnmf:
  atoms: 64
  l1: 0.3  # L1 penalty on the codes
  l2: 0.05  # L2 penalty on the codes
  joint_c: 0.1  # the regression's C
  epochs: 10  # the regression is refitted after each
  epoch_clips: 1000  # the most that one epoch takes gradients on
  batch_size: 32
  step: 0.02  # how far an atom moves in one of the first updates

mfcc_gmm:
  coefficients: 20
  components: 16  # per class

mfcc_hmm:
  coefficients: 20
  states: 16  # per class, each with one Gaussian
  iterations: 5

ivector:
  coefficients: 10
  components: 16  # of the mixture that all classes share
  dimensions: 100  # of an i-vector
  iterations: 5
  c: [0.003, 0.01, 0.1]  # chosen on validation clips

mfcc_svm:
  coefficients: 20
  c: [10, 100]  # chosen on validation clips, with gamma; ties go to the first
  gamma: [0.5, 0.25, 1]  # divided by the number of features

dnn:
  hidden: [128, 128]
  weight_decay: 0.01
  epochs: 30

fusion:
  models: [mfcc_svm, tnmf, mil]  # the geometric mean of their scores
