import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.pixels.sampling import sampled, sampled_planes

IMAGE = np.random.default_rng(0).integers(0, 256, (30, 42, 3), np.uint8)
boxes = st.tuples(
    st.integers(-20, 50), st.integers(-20, 40), st.integers(1, 20), st.integers(1, 20)
)


@given(boxes, st.sampled_from([1, 3]))
def test_samples_are_the_middles_of_equal_parts_and_the_edge_goes_on(box, step):
    x, y, columns, rows = box
    padded = np.pad(IMAGE, ((20, 80), (20, 80), (0, 0)), mode="edge")[20 + y :, 20 + x :]
    expected = padded[step // 2 :: step, step // 2 :: step][:rows, :columns]
    got = sampled(IMAGE, (x, y, step * columns, step * rows), (columns, rows))
    np.testing.assert_array_equal(got, expected)


@given(boxes, st.sampled_from([(1, 1), (1, 2), (2, 2)]))
def test_planes_give_what_their_picture_would(box, halving):
    down, across = halving
    planes = [IMAGE[..., 0], IMAGE[::down, ::across, 1], IMAGE[::down, ::across, 2]]
    whole = np.dstack([planes[0], *(p.repeat(down, 0).repeat(across, 1) for p in planes[1:])])
    padded = tuple(np.pad(plane, ((0, 0), (0, 5))) for plane in planes)
    got = sampled_planes(padded, tuple(plane.shape[1] for plane in planes), box, (7, 5))
    np.testing.assert_array_equal(got, sampled(np.ascontiguousarray(whole), box, (7, 5)))
