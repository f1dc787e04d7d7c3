import pickle
import subprocess
import sys

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import foveate
from foveate import Target
from foveate.models.targets import file as target_file
from foveate.models.targets.target import NAMES, as_targets

(RED,) = as_targets("red", "default")


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        (None, []),
        ([], []),
        (" RED ", ["red"]),
        ("Grey", ["gray"]),
        ("#FF8000", ["#ff8000"]),
        ("#f80", ["#ff8800"]),
        ("red, blue,", ["red", "blue"]),
        (["red,green", RED, "#000000"], ["red", "green", "#000000"]),
        (NAMES, list(NAMES)),
    ],
)
def test_ways_to_ask(spec, names):
    assert [target.name for target in as_targets(spec, "default")] == names


@pytest.mark.parametrize(
    ("spec", "error", "message"),
    [
        ("ornage", ValueError, "did you mean 'orange'"),
        ("dark blue", ValueError, "did you mean 'blue'"),
        ("ff8000", ValueError, "did you mean '#ff8000'"),
        ("#ff80", ValueError, "such as '#ff8000'"),
        ("teal", ValueError, "unknown color 'teal'.* red, green"),
        ("", ValueError, "unknown color ''"),
        (",", ValueError, "unknown color ''"),
        ("cone.onnx", FileNotFoundError, "no target file cone.onnx"),
        ((255, 0, 0), TypeError, "a color name"),
        (b"red", TypeError, "a color name"),
    ],
)
def test_a_bad_request_names_the_fix(spec, error, message):
    with pytest.raises(error, match=message):
        as_targets(spec, "default")


def test_a_name_is_loaded_once():
    assert as_targets("RED", "default")[0] is RED


def test_a_name_follows_a_change_of_model():
    attention = foveate.Attention(target="red")
    attention.model = "thesis"
    assert [(target.name, target.model) for target in attention.target] == [("red", "thesis")]
    attention.model = "default"
    assert attention.target == (RED,)


@pytest.mark.parametrize(
    ("spec", "message"), [("pink", "but not pink"), ("#ff0000", "works with the default model")]
)
def test_the_thesis_model_refuses_what_it_cannot_look_for(spec, message):
    with pytest.raises(ValueError, match=message):
        as_targets(spec, "thesis")


@pytest.mark.parametrize("spec", ["blue", "#336699"])
def test_a_target_survives_a_file_and_a_pickle(spec, tmp_path):
    (target,) = as_targets(spec, "default")
    target.save(path := tmp_path / "Grey, größer.onnx")
    onnx.checker.check_model(onnx.load_from_string(path.read_bytes()))
    assert as_targets(path, "default") == as_targets(str(path), "default") == (target,)
    assert pickle.loads(pickle.dumps(target)) == target


@given(st.integers(0, len(RED.to_bytes()) - 1), st.integers(0, 7))
def test_any_damage_is_noticed(place, bit):
    data = bytearray(RED.to_bytes())
    data[place] ^= 1 << bit
    for damaged in (bytes(data), RED.to_bytes()[:place]):
        with pytest.raises(ValueError, match="the data is"):
            Target(damaged)


def test_foreign_newer_and_huge_files_are_told_apart(tmp_path, monkeypatch):
    bare = onnx.load_from_string(RED.to_bytes())
    del bare.metadata_props[:]
    files = {
        "damaged, or is not an ONNX file": b"\x89PNG\r\n",
        "not a foveate target": bare.SerializeToString(),
        "too large": bytes(2 * target_file.LARGEST),
    }
    with monkeypatch.context() as future:
        future.setattr(target_file, "COLOR_VERSION", target_file.VERSION + 1)
        files["version 3.*upgrade foveate"] = target_file.pack(bare, "red", "default")
    for message, data in files.items():
        (tmp_path / "odd.onnx").write_bytes(data)
        with pytest.raises(ValueError, match=f"odd.onnx is .*{message}"):
            Target.load(tmp_path / "odd.onnx")


def test_names_and_values_need_no_training_library():
    code = (
        "import sys; from foveate.models.targets.target import as_targets;"
        "[target.table for target in as_targets('red,#123456', 'default')];"
        "sys.exit(bool({'sklearn', 'skl2onnx'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)
