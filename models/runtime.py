"""The one place that loads ONNX Runtime."""

import os
from pathlib import Path

# It reports usage by default, and reads this switch when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # for a host program that imported it first

WEIGHTS = Path(__file__).parent / "weights"

type Session = onnxruntime.InferenceSession


def open_session(model: bytes) -> Session:
    """Load a net that runs on its caller's thread, since idle pool threads would spin."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised; they need not be printed too
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
