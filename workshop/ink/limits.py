"""The sizes of page and the numbers of marks that the reader works with."""

from neural_network import Problem

# A picture whose long side has fewer pixels than this is enlarged, which gives it smooth edges.
MIN_PAGE_SIDE = 130
# A picture whose long side has more pixels than this is shrunk, which saves time.
MAX_PAGE_SIDE = 1200
# A page may have this many marks of any kind. More would take too long to measure.
MAX_MARKS = 2000
# This many of them may be writing. More would take too long to join and cut.
MAX_WRITTEN_MARKS = 500
# A large mark takes longer, so a box that covers the whole page counts as this many marks more.
MARKS_PER_FULL_PAGE = 10


def refuse_too_many_marks(count: int, limit: int) -> None:
    if count > limit:
        raise Problem(f"it is over the limit of {limit} marks, as print or a texture is. Crop it.")
