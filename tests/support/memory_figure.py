"""Make the figure and the table of docs/memory.md: python -m support.memory_figure FILE."""

import sys
import textwrap

from matplotlib.figure import Figure
from matplotlib.patches import Circle

from foveate import Memory
from support.letters import CELL, CELLS, FONTS, experiments, search_array, standings


def draw(path, font="DejaVuSansMono"):
    trials = experiments(font)
    figure = Figure(figsize=(2 * len(trials), 4.6), layout="constrained")
    columns = figure.subplots(2, len(trials), subplot_kw={"xticks": [], "yticks": []}).T
    for (name, (learned, *items)), (top, bottom) in zip(trials.items(), columns, strict=True):
        picture, place = search_array(*items, seed=100)
        top.imshow(picture, cmap="gray")
        middle = [(index + 0.5) * CELL for index in divmod(place, CELLS)[::-1]]
        top.add_patch(Circle(middle, CELL / 2, fill=False, color="#39a7ff"))
        top.set_title(textwrap.fill(name, 20), fontsize=10)
        bottom.imshow(Memory.learn(learned).novelty(picture), cmap="magma", vmin=0, vmax=1)
    figure.savefig(path)


def print_table():
    rows = {}
    for font in FONTS:
        for name, (learned, *items) in experiments(font).items():
            ratio = standings(Memory.learn(learned), *items).mean()
            rows.setdefault(name, []).append(f"{ratio:.1f}")
    for name, ratios in rows.items():
        print("|", " | ".join([name, *ratios]), "|")


if __name__ == "__main__":
    draw(sys.argv[1])
    print_table()
