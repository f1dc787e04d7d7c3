"""How `v1/` was made, with the release at commit c85dd64. Never run it with a later one."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

import foveate

HERE = Path(__file__).parent / "v1"


def table(mug_at, *, novel=False):
    """A striped cloth with a teal mug and an orange ball, and perhaps a checkered card."""
    picture = np.full((180, 240, 3), 120, np.uint8)
    picture[:, np.arange(240) % 12 < 4] = 140
    cv2.circle(picture, (190, 50), 16, (20, 130, 240), -1)
    cv2.rectangle(picture, np.subtract(mug_at, 18), np.add(mug_at, 18), (160, 170, 20), -1)
    if novel:
        picture[20:56, 100:136] = (np.indices((36, 36, 1)) // 4).sum(axis=0) % 2 * 255
    return picture


def main():
    lesson, later = table((60, 90)), table((150, 130), novel=True)
    (HERE / "inputs").mkdir(parents=True)
    cv2.imwrite(HERE / "inputs/later.png", later)
    answers = {}
    for model, width in (("default", 3), ("thesis", 12)):
        target = foveate.Target.learn(lesson, points=(60, 90), name="mug", model=model)
        target.save(HERE / f"mug-{model}.onnx")
        rows = np.random.default_rng(0).uniform(-1, 1, (40, width)).astype(np.float32)
        answers[model] = {"rows": rows.tolist(), "match": target.respond(rows).tolist()}
    memory = foveate.Memory.learn([lesson, table((120, 60))])
    memory.save(HERE / "table.memory")
    np.savez_compressed(
        HERE / "answers.npz",
        novelty=memory.novelty(later),
        **{f"{m}_{key}": np.float32(v) for m, each in answers.items() for key, v in each.items()},
    )

    # Receipts hold their input's path, so the batch runs in a folder with a plain name.
    with tempfile.TemporaryDirectory() as work:
        shutil.copytree(HERE, work, dirs_exist_ok=True)
        for words in (
            "demo --seconds 0.2 -o inputs/pond.mp4",
            "batch inputs -o batch --target mug-default.onnx --memory table.memory --maps npy",
            "batch inputs -o batch-csv --data csv",
        ):
            subprocess.run([sys.executable, "-m", "foveate", *words.split()], cwd=work, check=True)
        shutil.copytree(work, HERE, dirs_exist_ok=True, ignore=shutil.ignore_patterns("lock"))
    assert json.loads((HERE / "batch/later.png.jsonl").read_text())["found"]


if __name__ == "__main__":
    main()
