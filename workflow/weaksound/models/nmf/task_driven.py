"""Task-driven NMF: the dictionary follows the gradient of the classifier's loss."""

import logging
import math

import numpy as np

from weaksound.core.clips import Array, Clips
from weaksound.models.base import Curve, Labelled, Model, TrainingData
from weaksound.models.nmf.codes import dictionary_gradient, encode, project
from weaksound.models.nmf.spec import TnmfSettings
from weaksound.models.nmf.unsupervised import learn_dictionary, mean_codes
from weaksound.models.shared.data_matrix import compress
from weaksound.models.shared.linear import Logistic

logger = logging.getLogger(__name__)


def loss_gradient(
    batch: Labelled, codes: Array, dictionary: Array, classifier: Logistic, l2: float
) -> Array:
    """Return the gradient of the classifier's loss on the clips' mean codes."""
    lengths = batch.clips.lengths
    features = Clips(codes, batch.clips.offsets).means()
    per_slice = classifier.feature_gradient(features, batch.labels) / lengths[:, None]
    code_gradient = np.repeat(per_slice, lengths, axis=0)
    return dictionary_gradient(batch.clips.frames, dictionary, codes, code_gradient, l2=l2)


class Tnmf(Model[TnmfSettings]):
    """Starts from sparse NMF; alternates projected gradient steps with refits of the classifier."""

    def fit(self, data: TrainingData, seed: int) -> Curve:
        """Run a fixed number of epochs, with a step that falls to zero."""
        settings, rng, last = self.settings, np.random.default_rng(seed), data.for_last_fit()
        slices, labels = compress(last.clips), last.labels
        dictionary = learn_dictionary(
            slices.frames, atoms=settings.atoms, l1=settings.l1, seed=seed
        )
        curve: Curve = []
        for epoch in range(settings.epochs + 1):
            features = mean_codes(slices, dictionary, settings)
            classifier = Logistic.fit(
                features, labels, c=settings.joint_c, single_label=data.single_label
            )
            curve.append({"step": epoch, "train_loss": classifier.loss(features, labels)})
            logger.info("epoch %d: loss %.4f", epoch, curve[-1]["train_loss"])
            if epoch == settings.epochs:
                break
            step = settings.step * (1 - epoch / settings.epochs)
            order = rng.permutation(len(labels))[: settings.epoch_clips]
            for rows in np.array_split(order, math.ceil(len(order) / settings.batch_size)):
                batch = Labelled(slices.take(rows), labels[rows])
                codes = encode(batch.clips.frames, dictionary, l1=settings.l1, l2=settings.l2)
                gradient = loss_gradient(batch, codes, dictionary, classifier, settings.l2)
                # The step is the typical distance that an atom moves, whatever the loss's scale.
                typical = max(float(np.linalg.norm(gradient)) / settings.atoms**0.5, 1e-20)
                dictionary = project(dictionary - step / typical * gradient)
        self.weights = classifier.to_weights() | {"dictionary": dictionary}
        return curve

    def tag(self, clips: Clips) -> Array:
        """Return the regression's probabilities."""
        features = mean_codes(compress(clips), self.weights["dictionary"], self.settings)
        return Logistic.from_weights(self.weights).predict(features)
