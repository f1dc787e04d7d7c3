import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import popout

import foveate


@given(
    arrays(np.float32, (6, 8), elements=st.floats(0, 1, width=32)),
    st.tuples(st.integers(1, 50), st.integers(1, 50)),
)
def test_any_map_gives_a_density_whose_log_is_finite(saliency, size_wh):
    density = foveate.Result(saliency, {}, [], None, size_wh).density()
    assert (density.shape, density.dtype) == (size_wh[::-1], np.float32)
    assert density.sum(dtype=float) == pytest.approx(1, abs=1e-6)
    assert np.isfinite(np.log(density)).all()


def test_a_map_with_no_zeros_is_only_scaled():
    result = foveate.analyze(popout.texture(0, contrast=50))
    density = result.density(result.saliency.shape[::-1])
    np.testing.assert_allclose(density, result.saliency / result.saliency.sum(), rtol=1e-5)


@pytest.mark.parametrize("still", [True, False])
def test_the_center_bias_is_in_the_attention_map_and_not_in_bottom_up(still):
    image = popout.texture(0, contrast=50)
    biased, plain = (foveate.Attention(center_bias=n).update(image, 0, still=still) for n in (1, 0))
    np.testing.assert_array_equal(biased.maps["bottom_up"], plain.maps["bottom_up"])
    np.testing.assert_allclose(plain.saliency, plain.maps["bottom_up"], rtol=1e-5)
    lift = biased.saliency / biased.maps["bottom_up"]
    assert lift[14, 18] > 3 * lift[0, 0]
