import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.fft.bank import Band, FilterBank
from foveate.kernels.fft.filters import gabor, gaussian


def convolved(plane, kernel, step):
    """`conv2(..., "same")` with mirrored borders, tap by tap."""
    rows, columns = plane.shape
    pad = max(kernel.shape)
    padded, result = np.pad(plane, pad, mode="symmetric"), 0
    for (i, j), tap in np.ndenumerate(kernel):
        top, left = pad + kernel.shape[0] // 2 - i, pad + kernel.shape[1] // 2 - j
        result = result + tap * padded[top : top + rows, left : left + columns]
    return result[(step - 1) // 2 :: step, (step - 1) // 2 :: step]


@given(
    st.sampled_from([(8, 8), (24, 40)]),
    st.tuples(st.integers(1, 13), st.integers(1, 13)),
    st.sampled_from([1, 2, 4]),
    st.booleans(),
    st.integers(0, 99),
)
def test_any_kernel_at_any_step_equals_direct_convolution(shape, taps, step, two_planes, seed):
    random = np.random.default_rng(seed)
    plane = random.random(shape, np.float32)
    if two_planes:
        plane = (plane + 1j * random.random(shape)).astype(np.complex64)
    kernels = random.normal(size=(2, *taps)) + 1j * random.normal(size=(2, *taps))
    (responses,) = FilterBank(shape, [Band(list(kernels), step)])(plane)
    for response, kernel in zip(responses, kernels, strict=True):
        np.testing.assert_allclose(response, convolved(plane, kernel, step), atol=1e-4)


def test_one_border_does_not_wrap_into_the_other():
    plane = np.zeros((24, 40), np.float32)
    plane[:, 0] = 1
    blurred = FilterBank(plane.shape, [Band([gaussian(13, 4)])])(plane)[0][0].real
    assert blurred[:, 0].min() > 0.2
    assert np.abs(blurred[:, 7:]).max() < 1e-6


@pytest.mark.parametrize("degrees", [0, 45, 90, 135])
def test_a_gabor_cut_to_its_band_reads_its_grating_alone(degrees):
    y, x = np.mgrid[:64, :64]
    along = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    grating = (0.5 + 0.2 * np.cos(2 * np.pi * along / 8)).astype(np.float32)
    pair = [gabor(16, sigma=3.2, wavelength=8, degrees=degrees + turn) for turn in (0, 90)]
    tuned, crossed = np.abs(FilterBank((64, 64), [Band(pair, 4, 0.02)])(grating)[0])[:, 2:-2, 2:-2]
    np.testing.assert_allclose(tuned, 0.2, atol=0.01)
    assert crossed.max() < 0.01


def test_a_plane_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="shape"):
        FilterBank((8, 8), [Band([gaussian(3, 1)])])(np.zeros((8, 9), np.float32))
