"""Calibration files as people type them."""

import pytest

import foveate

MATRIX, DISTORTION = "[500.5, 0, 320, 0, 500.5, 240, 0, 0, 1]", "[-0.2, 0.05, 0, 0, 0]"


def load(folder, matrix=MATRIX, distortion=DISTORTION):
    (folder / "camera.yaml").write_text(
        "image_width: 640  # was [0,5, 1]\nimage_height: 480\n"
        f"camera_matrix:\n  data: {matrix}\ndistortion_coefficients:\n  data: {distortion}\n"
    )
    return foveate.Camera.load(folder / "camera.yaml")


@pytest.mark.parametrize(
    "fields",
    [
        {"distortion": "[-0,2, 0,05, 0, 0, 0]"},
        {"distortion": "[0,2, 0, 0, 0]"},
        {"distortion": "[-0,2, 0.05, 0, 0, 0]"},
        {"distortion": "[-0,2,0,05,0,0,0]"},
        {"distortion": "[0,2,0,5,0,0,0]"},
        {"distortion": "[-0,2; 0,05; 0; 0; 0]"},
        {"distortion": "[1,5e-02,\n    0, 0, 0, 0]"},
        {"distortion": "\n  - -0,2\n  - 0\n  - 0\n  - 0\n  - 0"},
        {"matrix": MATRIX.replace(".", ",")},
    ],
)
def test_decimal_commas_are_named(tmp_path, fields):
    with pytest.raises(ValueError, match=r"camera\.yaml.*decimal comma"):
        load(tmp_path, **fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"matrix": "[500.5,0,320, 0,500.5,240, 0,0,1]"},
        {"matrix": "[[500.5,0,320],\n    [0,500.5,240],\n    [0,0,1]]"},
        {"distortion": "[-0.2,0.05,0,0,0]"},
        {"distortion": "[-0.2,0.05, 0,0, 0]"},
    ],
)
def test_commas_without_spaces_are_separators(tmp_path, fields):
    assert load(tmp_path, **fields) == load(tmp_path)
