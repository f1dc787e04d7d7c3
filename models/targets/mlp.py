"""Fitting a color net with scikit-learn, and exporting it as a target file."""

import threading
import warnings

import numpy as np
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from foveate.models.targets.file import OPSET, pack
from foveate.models.targets.looks import Looks

_lock = threading.Lock()  # two fits at once would restore each other's thread limits


def fit(
    rows: np.ndarray,
    wanted: np.ndarray,
    *,
    hidden: int,
    steps: int,
    decay: float,
    sharpness: float = 1,
) -> MLPRegressor:
    """One layer of tanh units and a linear output. The same rows always give the same net.

    The units start out steeper by `sharpness`, which lets them reach a sharp boundary sooner.
    """
    net = MLPRegressor(
        hidden_layer_sizes=(hidden,),
        activation="tanh",
        solver="lbfgs",
        alpha=decay,
        max_iter=steps,
        tol=0,
        random_state=0,
    )
    # Matrices this small take longer on several threads.
    with _lock, warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)  # it is meant to stop after `steps`
        net.fit((sharpness * rows).astype(np.float32), wanted.astype(np.float32))
    net.coefs_[0] *= sharpness
    return net


def export(net: MLPRegressor, name: str, model: str, looks: Looks | None = None) -> bytes:
    graph = convert_sklearn(
        net,
        "target",
        initial_types=[("features", FloatTensorType([None, net.n_features_in_]))],
        final_types=[("match", FloatTensorType([None, 1]))],
        target_opset=OPSET,
    )
    return pack(graph, name, model, looks)
