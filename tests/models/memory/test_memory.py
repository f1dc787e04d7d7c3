import os
import pickle
import subprocess
import sys
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import literal_memory
from support.letters import experiments, scenery, search_array

from foveate import Attention, LiveMemory, Memory
from foveate.models.memory.memory import residual

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SCENE = next(scenery(1, seed=9))


@pytest.fixture(scope="module")
def memory():
    return Memory.learn(scenery(4))


def test_the_residual_is_the_literal_one_given_the_same_features(memory):
    learned = np.hstack([memory._features(picture)[0] for picture in scenery(4)])
    seen, _ = memory._features(SCENE)
    literal = literal_memory.residual(learned.T.astype(float), seen.T.astype(float))
    literal = np.minimum(literal, np.linalg.norm(seen, axis=0))
    np.testing.assert_allclose(residual(seen, memory.basis), literal, atol=0.01 * literal.max())


@pytest.mark.parametrize("name", ["scenery", "odd orientation", "reversed N among Ns"])
def test_the_map_is_close_to_that_of_every_lag_at_every_pixel(name):
    if name == "scenery":
        learned, picture = list(scenery(2)), SCENE
    else:
        learned, *items = experiments("DejaVuSans")[name]
        learned, (picture, _) = learned[:2], search_array(*items, seed=0)
    every = np.vstack([literal_memory.features(each) for each in learned])
    literal = literal_memory.residual(every, literal_memory.features(picture))
    literal = literal.reshape(picture.shape)[4::8, 4::8]
    fast = Memory.learn(learned).novelty(picture)
    assert np.corrcoef(fast.ravel(), literal.ravel())[0, 1] > 0.8
    assert np.abs(fast - literal / literal.max()).mean() < 0.1


@given(st.integers(1, 700), st.integers(1, 700), st.sampled_from([(), (3,), (4,)]))
def test_any_picture_gives_a_map_and_none_is_scaled_up(memory, height, width, channels):
    picture = np.random.default_rng(0).integers(0, 256, (height, width, *channels), np.uint8)
    size = memory.input_size((width, height))
    assert max(size) == min(max(width, height), 256)
    live = LiveMemory(1)
    live.novelty(picture[::-1], 0)
    for novelty in (memory.novelty(picture), live.novelty(picture, 0.5)):
        assert novelty.dtype == np.float32
        assert novelty.shape == (max(round(size[1] / 8), 1), max(round(size[0] / 8), 1))
        assert 0 <= novelty.min() <= novelty.max() <= 1


@pytest.mark.parametrize("gray", [0, 77, 255])
def test_a_flat_frame_has_no_novelty(memory, gray):
    flat, live = np.full((480, 640, 3), gray, np.uint8), LiveMemory(1)
    assert not memory.novelty(flat).any()
    assert not any(live.novelty(flat, time).any() for time in (None, 0, 1, 2))


def test_noise_makes_no_peak(memory):
    frames = np.random.default_rng(0).normal(120, 8, (2, 480, 640)).astype(np.uint8)
    live = LiveMemory(1)
    assert memory.novelty(frames[0]).max() < 0.1
    assert max(live.novelty(frame, time).max() for time, frame in enumerate(frames)) < 0.1


def test_dark_on_light_is_as_light_on_dark(memory):
    np.testing.assert_allclose(memory.novelty(255 - SCENE), memory.novelty(SCENE), atol=1e-4)


def test_learning_holds_one_picture_at_a_time(memory):
    def peak(count):
        tracemalloc.start()
        Memory.learn(SCENE.copy() for _ in range(count))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(60) < peak(3) + 3 * SCENE.nbytes


def test_one_picture_need_not_be_in_a_list():
    picture = cv2.cvtColor(SCENE, cv2.COLOR_GRAY2BGR)
    assert np.array_equal(Memory.learn(picture).basis.axes, Memory.learn([SCENE]).basis.axes)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Memory.learn([]), ValueError, "at least one picture"),
        (lambda: Memory.learn([SCENE * 0]), ValueError, "blank"),
        (lambda: Memory.learn(["photo.jpg"]), TypeError, "NumPy array"),
        (lambda: Memory.learn([SCENE], lag=0), ValueError, "lag must be from 1 to 12"),
        (lambda: Memory.learn([SCENE], window=1000), ValueError, "window must be from 1 to 64"),
        (lambda: Memory.learn([SCENE], lag=2.5), TypeError, "whole number"),
        (lambda: LiveMemory(0), ValueError, "above 0"),
        (lambda: LiveMemory(float("nan")), ValueError, "above 0"),
        (lambda: LiveMemory("5"), TypeError, "seconds"),
    ],
)
def test_bad_input_is_named(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_threads_and_pickles_share_a_memory(memory):
    pictures = list(scenery(8, seed=3))
    copy = pickle.loads(pickle.dumps(memory))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(copy.novelty, pictures))
    assert np.array_equal(together, [memory.novelty(picture) for picture in pictures])


def test_no_blas_thread_spins_between_frames():
    script = """
import time, cv2, numpy as np, foveate
cv2.setNumThreads(1)
live, frames = foveate.LiveMemory(1), np.random.randint(0, 256, (12, 192, 256), np.uint8)
live.novelty(frames[0], 0)
time.sleep(0.5)
before = time.process_time() - time.thread_time()
for second, frame in enumerate(frames):
    live.novelty(frame, second)
    time.sleep(0.02)
print(time.process_time() - time.thread_time() - before)
"""
    env = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    others = float(subprocess.check_output([sys.executable, "-c", script], env=env))
    assert others < 0.05  # a spinning thread takes about 0.24 s


class TestFile:
    @pytest.fixture
    def path(self, memory, tmp_path):
        memory.save(tmp_path / "room.memory")
        return tmp_path / "room.memory"

    @pytest.mark.parametrize(("lag", "window"), [(6, 12), (1, 1), (12, 64)])
    def test_it_comes_back_the_same(self, tmp_path, lag, window):
        memory = Memory.learn([SCENE], lag=lag, window=window)
        memory.save(tmp_path / "any.name")
        assert np.array_equal(
            Memory.load(tmp_path / "any.name").novelty(SCENE), memory.novelty(SCENE)
        )

    def test_every_cut_and_every_changed_byte_is_refused(self, path):
        data = path.read_bytes()
        for place in [*range(40), *range(40, len(data), 97), len(data) - 1]:
            flipped = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
            for damaged in (data[:place], flipped):
                path.write_bytes(damaged)
                with pytest.raises(ValueError, match=r"damaged|not a foveate memory|newer"):
                    Memory.load(path)

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            (lambda body: pickle.dumps({"basis": 1}), "not a foveate memory"),
            (lambda body: body[:16] + b"\2\0" + body[18:], "version 2.*upgrade foveate"),
            (lambda body: body + bytes(2**21), "too large"),
            (lambda body: body[:18] + b"\xff\xff" + body[20:], "damaged"),
            (lambda body: body[:-4], "damaged"),
            (lambda body: body[:-4] + np.float32("nan").tobytes(), "damaged"),
        ],
    )
    def test_a_wrong_file_with_a_right_checksum_is_named(self, path, change, message):
        body = change(path.read_bytes()[:-4])
        path.write_bytes(body + zlib.crc32(body).to_bytes(4, "little"))
        with pytest.raises(ValueError, match=message):
            Memory.load(path)


def room(time, rng, arrival=1.0):
    """A fixed, noisy camera with drifting exposure. A thing arrives at (180, 70)."""
    frame = SCENE[:192] * (0.8 + 0.03 * np.sin(time)) + rng.normal(0, 2, (192, 256))
    frame = frame.clip(0, 255).astype(np.uint8)
    if time >= arrival:
        cv2.rectangle(frame, (168, 58), (192, 82), 30, -1)
        cv2.drawMarker(frame, (180, 70), 230, cv2.MARKER_STAR, 18)
    return frame


def watch(memory, fps, seconds):
    rng = np.random.default_rng(0)
    times = np.arange(round(seconds * fps) + 1) / fps
    return {time: memory.novelty(room(time, rng), time) for time in times.tolist()}


class TestLive:
    THING = np.s_[6:12, 20:26]

    def test_a_new_thing_leads_and_then_fades(self):
        maps = watch(LiveMemory(forget=2), 10, 7)
        assert maps[0.9].max() < 0.1
        for time in (1, 1.5, 2):
            rest = maps[time].copy()
            rest[self.THING] = 0
            assert maps[time][self.THING].max() > 4 * rest.max()
        peaks = [maps[time][self.THING].max() for time in (1, 2, 3, 5, 7)]
        assert peaks == sorted(peaks, reverse=True)
        assert peaks[0] > 0.8
        assert peaks[-1] < 0.1

    def test_it_forgets_by_seconds_and_not_by_frames(self):
        slow, fast = (watch(LiveMemory(2), fps, 3)[3].max() for fps in (10, 40))
        assert slow == pytest.approx(fast, abs=0.05)
        assert watch(LiveMemory(20), 10, 3)[3].max() > 1.5 * slow

    def test_the_basis_follows_the_stream(self):
        letters, *items = experiments("DejaVuSans")["reversed N among Ns"]
        picture, _ = search_array(*items, seed=0)
        live = LiveMemory(forget=4)
        for second, frame in enumerate([SCENE, *letters * 4]):
            live.novelty(frame, second)
        fixed = Memory.learn(letters).novelty(picture)
        assert np.corrcoef(live.novelty(picture).ravel(), fixed.ravel())[0, 1] > 0.95

    def test_a_still_leaves_no_trace(self):
        live = LiveMemory(2)
        assert live.novelty(SCENE).max() == 1
        assert np.array_equal(watch(live, 5, 2)[2], watch(LiveMemory(2), 5, 2)[2])

    def test_it_goes_on_after_a_new_size_and_a_step_back_in_time(self):
        live, rng = LiveMemory(2), np.random.default_rng(0)
        live.novelty(SCENE[:100], 50)
        live.novelty(room(0, rng), 51)
        assert live.novelty(room(0, rng), 0).max() < 0.1
        assert live.novelty(room(1, rng), 1).max() > 0.8

    @pytest.mark.parametrize("model", ["default", "thesis"])
    def test_attention_goes_to_the_new_thing(self, model):
        attention = Attention(model=model, memory=LiveMemory(5), inhibition=0)
        rng = np.random.default_rng(0)
        for time in np.arange(18) / 10:
            result = attention.update(room(time, rng), time)
        assert np.hypot(result.foci[0].x - 180, result.foci[0].y - 70) < 20
