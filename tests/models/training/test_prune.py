import numpy as np
import onnx
from onnx import helper, numpy_helper

from foveate.models.runtime import open_session
from foveate.models.training.semantic import prune


def network(first, second):
    nodes, tensors, name = [], [], "floats"
    for number, kernel in enumerate((first, second)):
        parts = {f"kernel{number}": kernel, f"bias{number}": np.zeros(len(kernel))}
        tensors += [numpy_helper.from_array(v.astype(np.float32), key) for key, v in parts.items()]
        how = {"group": 1, "strides": [number + 1] * 2, "pads": [1] * 4}
        nodes.append(helper.make_node("Conv", [name, *parts], [f"sum{number}"], **how))
        nodes.append(helper.make_node("Relu", [f"sum{number}"], [name := f"layer{number}"]))
    graph = helper.make_graph(
        [helper.make_node("Transpose", ["images"], ["floats"], perm=[0, 3, 1, 2]), *nodes],
        "two layers",
        [helper.make_tensor_value_info("images", onnx.TensorProto.FLOAT, [1, 20, 20, 3])],
        [helper.make_empty_tensor_value_info(name)],
        tensors,
    )
    opsets = [helper.make_opsetid("", 18)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def test_channels_that_repeat_others_go_and_the_answers_stay():
    random = np.random.default_rng(0)
    distinct = random.normal(size=(16, 3, 3, 3))
    first = random.permutation(np.concatenate([distinct, 2 * distinct[:8]]))
    whole = network(first, random.normal(size=(4, 24, 3, 3)))
    unseen, *pictures = random.normal(size=(13, 20, 20, 3)).astype(np.float32)

    slim = prune.pruned(whole, pictures)
    assert onnx.load_from_string(slim).graph.initializer[0].dims[0] == 16
    (wanted,), (got,) = (open_session(n).run(None, {"images": unseen[None]}) for n in (whole, slim))
    np.testing.assert_allclose(got, wanted, atol=0.01 * wanted.max())
