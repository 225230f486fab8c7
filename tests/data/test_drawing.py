import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from playground.data.dataset import Data, Dataset
from playground.data.drawing import Pen, Stroke, pen_of
from playground.data.generators import Generated


def through(stroke, *points):
    return [stroke.reach(*point) for point in points][-1]


def test_the_pen_of_the_shapes_draws_them_exactly():
    dataset = Dataset(Data(Generated("shapes", 80, 0.0)))
    pen = pen_of(dataset)
    left, top, right, bottom = pen.extent
    assert (pen.width, right - left, bottom - top) == (1, 4, 4)
    first = through(Stroke(pen, pen.blank), (left, top), (right, bottom))
    cross = through(Stroke(pen, first), (right, top), (left, bottom)).reshape(16, 16)
    assert cross.sum() == 9
    assert_array_equal(
        cross[int(top) : int(top) + 5, int(left) : int(left) + 5], np.maximum(np.eye(5), np.eye(5)[::-1])
    )
    assert Stroke(pen, pen.blank).reach(3.02, 5.02).reshape(16, 16)[5, 3] == 1


def test_a_pixel_takes_the_share_that_the_pen_covers_also_dark_on_white():
    pen = Pen((4, 6), 255.0, 55.0, 2.0, (0, 0, 6, 4))
    line = through(Stroke(pen, pen.blank), (-2, 1.5), (8, 1.5))
    assert_allclose(line.reshape(4, 6), np.tile([[155], [55], [155], [255]], 6))
    assert_allclose(pen.shares(line)[:, 0], [0.5, 1, 0.5, 0])
    erased = through(Stroke(pen, line, erases=True), (1, -2), (1, 6)).reshape(4, 6)
    assert_allclose(erased[:, :2], 255)
    assert_allclose(erased[:, 2:], line.reshape(4, 6)[:, 2:])
