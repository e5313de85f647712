"""A marker for each exercise in docs/exercises.md: python -m pytest tests/exercises -k l1

Each checks what your code does, and not how it is written: against values worked on paper, in a
short run of main(), and, with your addition turned off, against the maths that the script ships.
"""

import math
from unittest import mock

import numpy as np
from marking import (
    blank_data,
    crashes_explained,
    entry,
    examples_of,
    expect,
    expect_off_by_default,
    expect_right_gradients,
    expect_shipped_weights,
    expect_to_learn,
    fill,
    network_for,
    outputs_of,
    require,
    require_field,
    require_setting,
    run_main,
    settings,
    shown,
    steps_of,
)

import neural_network as nn


@crashes_explained()
def test_1_leaky():
    leaky = entry("ACTIVATIONS", "leaky-relu")
    require(isinstance(leaky, nn.Activation), "The entry should be an Activation(function, slope).")
    x = np.array([[0.5, -1], [-20, 30]])
    hint = "It is x above zero, and 0.1 x below."
    expect(f"leaky-relu of {shown(x)}", leaky.function(x.copy()), [[0.5, -0.1], [-2, 30]], hint)
    expect(f"Its slope at {shown(x)}", leaky.slope(x.copy()), [[1, 0.1], [0.1, 1]], hint)
    expect_shipped_weights(activation="relu")
    expect_to_learn(activation="leaky-relu")


@crashes_explained()
def test_2_momentum():
    require_setting("momentum")
    hint = "Read settings.momentum, for the share that stays and for the share that is new."
    for share, wanted in ((0.5, [2, 5]), (0.75, [1, 2.75]), (0, [4, 8])):
        found = steps_of("momentum", [4, 8], momentum=share)
        expect(f"At momentum {share}, the steps for slopes of 4 and 8", found, wanted, hint)
    expect_off_by_default("momentum", optimizer="momentum")
    expect_shipped_weights(optimizer="sgd")
    expect_to_learn(optimizer="momentum", momentum=0.5)


@crashes_explained()
def test_3_smoothed():
    loss = entry("LOSSES", "smoothed")
    require(isinstance(loss, nn.Loss), "The entry should be a Loss(value, slope, scores).")
    hint = "A tenth of the target is shared among all the classes, however many there are."
    for chances, soft in (([0.25, 0.75], [0.95, 0.05]), ([0.1] * 10, [0.91] + [0.01] * 9)):
        outputs = np.log([chances] * 3) + 3
        hard = np.eye(len(chances))[[0, 0, 0]]
        targets = hard.copy()
        case = f"For three examples with probabilities of {chances} and the label 0"
        value = loss.value(outputs.copy(), targets)
        slope = loss.slope(outputs.copy(), targets)
        verdict = "Smoothing changes the targets that it is given. Make a new array, without *=."
        require(np.array_equal(targets, hard), verdict)
        require(np.shape(value) == (3,), "The loss's value should be one number for each example.")
        expect(f"{case}, the losses", value, [-np.dot(soft, np.log(chances))] * 3, hint)
        expect(f"{case}, the slopes", slope, [np.subtract(chances, soft)] * 3, hint)
        expect(f"{case}, the scores", loss.scores(outputs), [chances] * 3, "They are softmax.")
    expect_shipped_weights(loss="cross-entropy")
    expect_to_learn(loss="smoothed")


def loss_and_gradients(network, chosen):
    inputs = np.float32([[1, -1], [2, 0]])
    targets = np.float32([[1, 0], [0, 1]])
    trace = nn.forward(network, inputs, [], chosen)
    loss = nn.total_loss(network, trace.sums[-1], targets, chosen)
    return loss, nn.backward(network, trace, targets, [], chosen)


def expect_penalty(network, l1, l2):
    loss, gradients = loss_and_gradients(network, settings(hidden=[2], l1=l1, l2=l2))
    plain_loss, plain_gradients = loss_and_gradients(network, settings(hidden=[2], l1=0, l2=l2))
    case = f"At l1 = {l1} and l2 = {l2}"
    both = " L1 and L2 can be on together, and then both count." if l2 else ""
    hint = "total_loss() adds l1 times the absolute value of each weight, and nothing for a bias."
    what = f"{case}, the penalty on weights of size 11 in all"
    expect(what, loss - plain_loss, 11 * l1, hint + both)
    for layer, new, old in zip(network, gradients, plain_gradients):
        what = f"{case}, what L1 adds to the slopes of the weights {shown(layer.weights)}"
        hint = "In backward(), the slope of |w| is the sign of w."
        expect(what, new.weights - old.weights, l1 * np.sign(layer.weights), hint + both)
        added = np.ravel(new.biases - old.biases)
        expect("What L1 adds to the slopes of the biases", added, [0, 0], "They are free.")


@crashes_explained()
def test_4_l1():
    require_setting("l1")
    chosen = settings(hidden=[2], l1=0.1)
    network = network_for(blank_data((2,), classes=2), chosen)
    fill(network[0], weights=[[1, -2], [-3, 0.5]], biases=[1, -1])
    fill(network[1], weights=[[-1, 2], [0.5, -1]], biases=[2, 2])
    expect_penalty(network, l1=0.1, l2=0)
    expect_penalty(network, l1=0.2, l2=0.5)

    fill(network[0], weights=[[1, 0], [0, 1]])
    _, gradients = loss_and_gradients(network, chosen)
    verdict = "L1 drives weights to 0, and there your slope is nan. np.sign does not divide by 0."
    require(np.isfinite(gradients[0].weights).all(), verdict)
    expect_off_by_default("l1")
    expect_to_learn(l1=0.0003)


@crashes_explained()
def test_5_rmsprop():
    (still,) = steps_of("rmsprop", [0])
    expect("The step for a slope of 0", still, 0, "Add a tiny number before you divide.")
    first, second = steps_of("rmsprop", [10, -20])
    hint = "Keep 0.9 of the average square and add 0.1 of the new one. Divide by its root."
    expect("The first step, for a slope of 10,", first, 10 / math.sqrt(10), hint, 1e-3)
    expect("The second, for a slope of -20,", second, -20 / 7, f"{hint} Is it kept?", 1e-3)
    found = steps_of("adam", [10, -20])
    expect("Adam's steps for the same slopes", found, [1, -0.3661], "Leave adam as it was.")
    expect_shipped_weights(optimizer="sgd")
    expect_to_learn(optimizer="rmsprop", learning_rate=0.01)


def gradient_followed(clip):
    """The gradient that one step of train() goes by, judging from how the network moves."""
    example = examples_of([[3, 4]], [0])
    data = blank_data((2,), classes=2)._replace(training=example, validation=example, test=example)
    chosen = settings(hidden=[2], dropout=0, learning_rate=0.5, decay=False, clip=clip)
    network = network_for(data, chosen)
    fill(network[0], weights=[[1, 0], [0, 1]])
    fill(network[1], weights=[[0, 1], [1, 1]])
    before = np.concatenate(nn.parameters(network), axis=None)
    with mock.patch("builtins.print"):
        nn.train(network, data, chosen, np.random.default_rng(0))
    after = np.concatenate(nn.parameters(network), axis=None)
    return (before - after) / chosen.learning_rate


@crashes_explained()
def test_6_clip():
    require_setting("clip")
    expect_off_by_default("clip")
    # The output's errors are -e and e, and the hidden units' are e and 0.
    e = 1 / (1 + math.exp(-3))
    length = e * math.sqrt((9 + 16 + 1) * 3)
    case = f"A gradient has the length {length:.4f}. The length that update() gets"
    whole = gradient_followed(clip=10)
    hint = "Only ever shorten, and only if the length, not its square, is over clip."
    expect(f"{case} at clip = 10", np.linalg.norm(whole), length, hint)
    for clip in (2, 0.5):
        clipped = gradient_followed(clip)
        hint = (
            "Measure all the layers' weight and bias slopes together. Before update(), "
            "multiply each array by clip / length, in place, as *= does."
        )
        expect(f"{case} at clip = {clip}", np.linalg.norm(clipped), clip, hint)
        hint = "Scale every slope by the same factor."
        expect(f"The gradient at clip = {clip}", clipped, whole * clip / length, hint)
    expect_to_learn(clip=1)


def run_with_losses(losses, patience):
    """How many epochs main() trains when these are the validation losses, and what it prints.

    The training, validation and test examples each light an input of their own. In place of
    update(), each of those inputs gets the weights that give the loss that we want.
    """
    data = blank_data((3,), classes=2)._replace(
        training=examples_of([[1, 0, 0], [1, 0, 0]], [0, 0]),  # two steps in each epoch
        validation=examples_of([[0, 1, 0]], [0]),
        test=examples_of([[0, 0, 1]], [0]),
    )
    steps = 0

    def set_losses(network, *_, **__):
        nonlocal steps
        epoch = steps // 2
        rising = 1 + epoch  # so that to judge by the other examples is to stop too soon
        wanted = np.array([rising, losses[epoch], rising])
        network[0].weights[:, 0] = 0
        network[0].weights[:, 1] = np.log(np.exp(wanted) - 1)  # the loss is log(1 + exp(this))
        steps += 1

    chosen = settings(hidden=[], epochs=len(losses), patience=patience)
    with mock.patch.object(nn, "update", set_losses):
        _, printed = run_main(chosen, data, f"patience = {patience}")
    return steps / 2, printed


def expect_last_epoch(last, losses, patience, hint):
    epochs, printed = run_with_losses(losses, patience)
    what = f"With validation losses of {losses} and a patience of {patience}, the last epoch"
    expect(what, epochs, last, hint)
    said = printed.lower().count("stopped early")
    wanted = 1 if last < len(losses) else 0
    require(said == wanted, 'Print "Stopped early" when it stops early, and only then.')


@crashes_explained()
def test_7_patience():
    require_setting("patience")
    expect_last_epoch(4, [5, 6, 7, 8], 0, "A patience of 0 means that it never stops early.")
    hint = (
        "Judge by the validation loss, not by the test or training loss or by an accuracy. "
        "The lowest loss so far starts at infinity."
    )
    expect_last_epoch(6, [80, 70, 60, 50, 40, 30], 2, hint)
    hint = "After each epoch, count the epochs since the lowest loss of this run."
    expect_last_epoch(7, [9, 8, 8.5, 7, 7.5, 7.2, 7.1, 7.3, 1, 1], 3, hint)
    expect_last_epoch(2, [5, 6, 4, 3, 2, 1], 1, hint)
    expect_last_epoch(4, [5, 4, 4, 4, 3, 2], 2, "A loss that equals the lowest is not a new low.")
    expect_off_by_default("patience")
    expect_off_by_default("patience", validation=0)
    expect_to_learn(patience=2)


@crashes_explained()
def test_8_backward():
    expect_right_gradients()
    expect_shipped_weights()
    expect_to_learn()


@crashes_explained()
def test_9_layer_norm():
    require_setting("layer_norm")
    require_field(nn.Layer, "gains", "gains: Array")
    expect_off_by_default("layer_norm")

    # With the identity for its weights, a layer passes its inputs on as its sums.
    data = blank_data((4,), classes=4)
    chosen = settings(hidden=[4], layer_norm=True)
    network = network_for(data, chosen)
    hidden, last = network
    expect("A new layer's gains", np.ravel(hidden.gains), [1] * 4, "Each unit has one.")
    require(np.size(last.gains) == 4, "The last layer has gains too, though it never uses them.")
    is_learned = any(values is hidden.gains for values in nn.parameters(network))
    require(is_learned, "parameters() leaves the gains out, so they are never learned.")
    fill(hidden, weights=np.eye(4), gains=[1, 2, 3, 4])
    fill(last, weights=np.eye(4), gains=[5, 5, 5, 5])
    sums = [[10, 30, 10, 30], [50, 0, 0, 50], [-20, -60, -20, -60]]
    what = f"For sums of {sums} and gains of [1, 2, 3, 4], the ReLU"
    hint = (
        "In hidden layers only, take away the row's mean, divide by its standard deviation "
        "(as np.std gives it), and multiply by the gains, all before the activation."
    )
    wanted = [[0, 2, 0, 4], [1, 0, 0, 4], [1, 0, 3, 0]]
    expect(what, outputs_of(network, sums, chosen), wanted, hint, 1e-3)

    # The first row's variance is 0. The second's is 1.5e-5, so it is divided by 0.005.
    sums = [[0, 0, 0, 0], [0.005, -0.005, 0.002236, -0.002236]]
    what = f"For sums of {sums} and gains of [1, 2, 3, 4], the ReLU"
    hint = "Add 1e-5 to the variance, before you take its root."
    wanted = [[0, 0, 0, 0], [1, 0, 1.3416, 0]]
    expect(what, outputs_of(network, sums, chosen), wanted, hint, 1e-3)

    chosen = settings(hidden=[4, 4], layer_norm=True)
    network = network_for(data, chosen)
    for layer in network:
        fill(layer, weights=np.eye(4))
    fill(network[1], biases=[10, 29, 10, 29])
    what = "In a second hidden layer, for sums of [10, 30, 10, 30] with the biases, the ReLU"
    hint = "Standardize the sums of every hidden layer, once its biases have been added."
    expect(what, outputs_of(network, [[1, 3, 1, 3]], chosen), [[0, 1, 0, 1]], hint, 1e-3)

    expect_right_gradients(hidden=[9, 8], layer_norm=True)
    expect_to_learn(layer_norm=True)


@crashes_explained()
def test_10_convolution():
    require_setting("filters")
    expect_off_by_default("filters")

    # With no hidden layer and a class for each of the filters' units, we can see those units.
    units = 144 * 3
    chosen = settings(hidden=[], filters=3, activation="tanh", dropout=0.5)
    network = network_for(blank_data((28, 28), classes=units), chosen)
    hint = "One layer of filters comes before the others."
    expect("At filters = 3 and hidden = [], the number of layers", len(network), 2, hint)
    first, last = network
    hint = "It has 3 filters of 25 weights, and a bias for each."
    expect("At filters = 3, the first layer's shape", first.weights.shape, (25, 3), hint)
    expect("Its number of biases", first.biases.size, 3, hint)
    expect("The next layer's inputs", len(last.weights), units, "It has 144 for each filter.")
    are_unlike = np.ptp(first.weights, axis=1).any()
    require(are_unlike, "The filters all start alike. Give them random weights.")

    # These filters are rings, so a patch may be read by rows or by columns, or backwards.
    y, x = np.indices((5, 5)) - 2
    weights = 0.1 * np.cos(np.outer(y**2 + x**2, [1, 2, 3]))
    biases = [0.1, -0.2, 0.3]
    fill(first, weights=weights, biases=biases)
    fill(last, weights=np.eye(units))
    rng = np.random.default_rng(0)
    images = rng.random((2, 28, 28))
    inputs = images.reshape(2, 784)
    outputs = outputs_of(network, inputs, chosen)
    expect("For two images, the outputs' shape", outputs.shape, (2, units), "Each has one row.")
    verdict = (
        "The filters' units are not the activation of the sums, with biases, of each image's own "
        "5 x 5 patches. There are 12 x 12 patches, which start at every second row and column."
    )
    for image, found in zip(images, outputs):
        wanted = np.tanh(patches_of(image) @ weights + biases)
        is_right = np.allclose(np.sort(found), np.sort(wanted, axis=None), atol=1e-4)
        require(is_right, verdict)  # they are sorted, since any order of the units will do

    masks = nn.dropout_masks(2, chosen, rng)
    dropped = outputs_of(network, inputs, chosen, masks)
    verdict = "Dropout silences none of the filters' units. Give them a mask, 144 for each filter."
    require((dropped == 0).any(), verdict)

    expect_right_gradients(data="mnist", hidden=[20], filters=3)
    expect_to_learn(data="mnist", filters=4)


def patches_of(image):
    patches = []
    for y in range(0, 24, 2):
        for x in range(0, 24, 2):
            patches.append(image[y : y + 5, x : x + 5].ravel())
    return np.array(patches)
