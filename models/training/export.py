"""From PyTorch to a shipped ONNX file."""

import onnx
import torch


def exported(
    net: torch.nn.Module,
    example: dict[str, torch.Tensor],
    outputs: list[str],
    *,
    sides: dict[int, int],
    metadata: dict[str, str] | None = None,
) -> bytes:
    """A net of one input. `sides` has the axes that may vary, and what each is a multiple of."""
    free = {axis: step * torch.export.Dim(f"side_{axis}", min=2) for axis, step in sides.items()}
    program = torch.onnx.export(
        net.eval(),
        tuple(example.values()),
        input_names=list(example),
        output_names=outputs,
        dynamic_shapes=(free,),
        verbose=False,
    )
    assert program
    model = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with the paths of the machine that ran it.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]
    onnx.helper.set_model_props(model, metadata or {})
    return model.SerializeToString()
