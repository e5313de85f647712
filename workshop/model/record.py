"""Makes a model of a finished run: its network, and what it must remember of its data."""

import copy
from contextlib import suppress

import numpy as np

import neural_network as nn
from neural_network import Data, Run
from workshop.datasets import Origin
from workshop.datasets.blanks import blank_classes
from workshop.datasets.numerals import as_labels
from workshop.disk.script_text import code_fingerprint
from workshop.ink.paper import MIN_CONTRAST
from workshop.ink.placing import MNIST_LOOK, NO_LOOK
from workshop.model.method import with_method
from workshop.model.trained import (
    CROPPED,
    WHOLE,
    Model,
    border_shades,
    data_fingerprints,
    must_read_digits,
    probe_alone,
)
from workshop.settings import ARRAYS, full_path

DIM_SHARE = 0.01  # this share of the training images may be dimmer than the model's `dimmest`


def model_of(run: Run, origin: Origin) -> Model:
    data = run.data
    settings = run.settings
    if settings.data != ARRAYS:
        settings = settings._replace(data=full_path(settings.data))
    held_out = data.validation if settings.validation else data.test
    _, validation_accuracy = nn.evaluate(run.network, held_out, data, settings)
    fingerprints = data_fingerprints(data) | {"code": code_fingerprint(), "files": origin.stamp}
    peaks = data.training.inputs.max(axis=1)  # each example's brightest value
    paper = border_shades(data.training.inputs, data.shape)
    model = Model(
        network=run.network,
        settings=settings,
        shape=data.shape,
        scaling=data.scaling,
        classes=as_labels(data.names),
        curves=run.curves,
        validation_accuracy=float(validation_accuracy),
        test_accuracy=float(run.test_accuracy),
        brightest=float(peaks.max()),
        dimmest=float(np.quantile(peaks, DIM_SHARE)),
        method=CROPPED if origin.is_cropped else WHOLE,
        look=MNIST_LOOK if origin.is_cropped else NO_LOOK,
        has_blank_class=False,
        paper=np.array([paper.min(), paper.max()]),
        from_folders=origin.from_folders,
        probe=np.zeros((0, len(data.names))),
        fingerprints=fingerprints,
        scored_network=copy.deepcopy(run.network),
    )
    with suppress(Exception):  # the run must be saved, whatever an edit does to these steps
        model = model._replace(probe=probe_alone(model))
        if model.takes_images and not must_read_digits(data.names, origin.from_folders):
            model = ready_for_pictures(model, data)
    return model


def ready_for_pictures(model: Model, data: Data) -> Model:
    """Return the model with what it needs to read a picture as one thing."""
    contrasts = np.ptp(data.training.inputs, axis=1) * (255 / model.white)
    has_blank_class = any(blank_classes(contrasts < MIN_CONTRAST, data.training.labels))
    model = model._replace(has_blank_class=has_blank_class)
    if model.method == CROPPED:
        return model
    return with_method(model, data)
