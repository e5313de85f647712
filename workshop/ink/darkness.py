"""Tells ink from paper, whatever their colours and however uneven the light.

In `grey`, a pixel is a shade from 0 (black) to 255 (white). In `ink`, it is a darkness: how much
darker the pixel is than its paper, from 0 to about 1.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

from neural_network import Array

# Red, green or blue replaces grey if its shades vary this many times as much as grey's do.
COLOUR_VARIATION_RATIO = 2
# A pixel's surroundings are a square, and this many of those fit along the page's long side.
SURROUNDINGS_PER_SIDE = 8
# The brush that paints strokes over is this share of the page's long side. That is wider than any
# stroke, and narrower than most shadows.
BRUSH_WIDTH = 1 / 4
# Even in a tight crop, this share of the pixels is bare paper, which shows how dark the grain is.
BARE_SHARE = 0.25
# Grain of more than this darkness is a printed pattern.
MAX_GRAIN = 0.06
# A blur with a radius of this many pixels evens such a pattern out.
PATTERN_BLUR = 0.9
# A speck of grain is seldom more than this many times as dark as the grain usually is.
DARKEST_GRAIN_RATIO = 2.5
# Ink has this much more darkness still. Anything fainter is a crease, or is on the paper's back.
MIN_DARKNESS = 0.05
# A stroke ends where it fades to this share of the darkest ink nearby.
STROKE_EDGE_DARKNESS = 0.4
# "Nearby" is a square whose side is this share of the page's long side.
NEARBY_WIDTH = 1 / 10


def dark_on_light(page: Image.Image) -> list[Array]:
    """The page in grey, and its negative. First comes the one whose ink is likelier to be dark."""
    grey = clearest_grey(page)
    negative = 255 - grey
    window = max(grey.shape) // SURROUNDINGS_PER_SIDE
    surroundings = ndimage.uniform_filter(grey, size=window, output=np.float32)  # their mean
    # A dark stroke is far darker than its surroundings, while the paper is only a little lighter
    # than its own. Cubing the differences keeps their signs, and lets the large ones decide.
    differences = grey - surroundings
    sum_of_cubes = np.vdot(differences, differences**2)
    if sum_of_cubes < 0:
        return [grey, negative]
    return [negative, grey]


def clearest_grey(page: Image.Image) -> Array:
    """The page in grey, or one of its colours if that shows far more, as with red ink on green."""
    grey = np.asarray(page.convert("L"))
    for channel in page.split()[:3]:  # red, green and blue
        colour = np.asarray(channel)
        if variation(colour) > COLOUR_VARIATION_RATIO * variation(grey):
            grey = colour
    return grey


def variation(shades: Array) -> float:
    return shades[::4].std()  # every fourth row is enough to tell, and is quicker


def measure_ink(grey: Array) -> tuple[Array, float]:
    """The darkness of each pixel, and the faintest darkness that counts as ink."""
    ink, grain = darkness_and_grain(grey)
    if grain > MAX_GRAIN:
        blurred = ndimage.gaussian_filter(grey, sigma=PATTERN_BLUR)
        ink, grain = darkness_and_grain(blurred)
    ink -= grain
    faintest = MIN_DARKNESS + DARKEST_GRAIN_RATIO * grain
    return ink, faintest


def darkness_and_grain(grey: Array) -> tuple[Array, float]:
    """The darkness of each pixel, and the darkness that bare paper has from its grain alone."""
    # A "closing" spreads the light, which paints the strokes over, and then spreads the dark, which
    # puts the edges of shadows back. That leaves the bare paper, however unevenly it is lit.
    brush = odd(BRUSH_WIDTH * max(grey.shape))
    paper = ndimage.grey_closing(grey, size=(brush, brush))
    darkness = contrast(grey, paper, white=paper.max())
    sample = darkness[::3, ::3]  # a ninth of the pixels is enough to tell, and is quicker
    grain = np.quantile(sample, q=BARE_SHARE, method="lower")
    return darkness, float(grain)


def contrast(shade: Array, paper: Array | float, white: int) -> Array:
    """How much darker the shade is than its paper, as a share of the light that falls there.

    A shadow dims paper and ink alike, so the paper shows how much light there is. It is averaged
    with the page's white, or else the grain of a dark desk would count as ink.
    """
    paper = np.asarray(paper, dtype=np.float32)
    light = (paper + white + 1) / 2  # the 1 keeps a black page from dividing by 0
    return (paper - shade) / light


def find_strokes(ink: Array, faintest: float) -> Array:
    """True on the ink. Each stroke sets its own threshold, since a pen's pressure varies."""
    window = odd(NEARBY_WIDTH * max(ink.shape))
    darkest_nearby = ndimage.maximum_filter(ink, size=window)
    threshold = np.maximum(STROKE_EDGE_DARKNESS * darkest_nearby, faintest)
    return ink > threshold


def odd(width: float) -> int:
    """The nearest odd number of pixels. A window of that width has a pixel at its very centre."""
    return int(width) | 1  # sets the last binary digit: 4 and 5 both become 5
