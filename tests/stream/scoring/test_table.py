import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.scoring.numbers import decimal_mark, number
from foveate.scoring.table import read_gaze

CLEAN = "image,subject,x,y,duration_ms\na.png,s1,1100.5,20.25,1200\nb.png,s2,30,40,250\n"
EXPECTED = [("a.png", "s1", 1100.5, 20.25, 1.2), ("b.png", "s2", 30, 40, 0.25)]
EUROPEAN = CLEAN.replace(",", ";").replace("0.5", "0,5").replace("0.25", "0,25")


@pytest.fixture
def read(tmp_path):
    def read(text, columns=None, encoding=None):
        path = tmp_path / "gaze.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        gaze = read_gaze(path, columns or {}, encoding)
        return gaze[["stimulus", "subject", "x", "y", "duration"]].tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        *(("\ufeff" + CLEAN.replace(",", "\t")).encode(f"utf-16-{end}") for end in ("le", "be")),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n\n,,,,\n  \n"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("1100.5", "1.1005E3"),
        CLEAN.replace("duration_ms", "duration"),
        CLEAN.replace("duration_ms", "durationMs").replace("image", "# image"),
        CLEAN.replace("_ms", " (s)").replace("1200", "1.2").replace("250", "0.25"),
        CLEAN.replace("\nb", "\nimage,subject,x,y,duration_ms\nb"),
        "Study 4, x; session 2\n\n" + CLEAN,
        EUROPEAN,
        "sep=;\n" + EUROPEAN.replace("1100", "1.100").replace("1200", "1.200"),
        EUROPEAN.replace("1100", "1\u00a0100"),
        CLEAN.replace("image,subject,x,y,duration_ms", "IMAGE ,Subject,X (px),Y_px,Duration [ms]"),
        CLEAN.replace(
            "image,subject,x,y,duration_ms",
            "Presented Media name,Participant name,Fixation point X [DACS px],"
            "Fixation point Y [DACS px],Gaze event duration [ms]",
        ),
        CLEAN.replace(
            "subject,x,y,duration_ms",
            "RECORDING_SESSION_LABEL,CURRENT_FIX_X,CURRENT_FIX_Y,CURRENT_FIX_DURATION",
        ),
    ],
)
def test_tables_as_people_save_them_read_alike(read, text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize("xy", [",", "NaN,5", ".,.", "0,0", "-1,-1", "#N/A,5", "inf,5", "5,n/a"])
def test_lost_samples_are_left_out_and_counted(read, caplog, xy):
    with caplog.at_level(logging.INFO, "foveate"):
        assert read(f"{CLEAN}b.png,s2,{xy},90\n") == EXPECTED
    assert "1 lost samples, the first on line 4" in caplog.text


def test_names_that_look_alike_are_alike(read):
    rows = read("subject,x,y\nZoë B,1,2\nZoe\u0308\u00a0B,3,4\n")
    assert [row[1] for row in rows] == ["Zoë B", "Zoë B"]


def test_a_tracker_may_mark_samples_as_invalid(read):
    rows = read("MEDIA_NAME,FPOGX,FPOGY,FPOGV\na.png,0.5,0.25,1\na.png,0.1,0.2,0\n")
    assert [row[:4] for row in rows] == [("a.png", "gaze", 0.5, 0.25)]


def test_columns_and_encodings_can_be_named(read):
    text = CLEAN.replace(",x,y", ",Länge,Höhe").encode("cp1252")
    assert read(text, {"x": "länge", "y": "Höhe"}, "cp1252") == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("image,x,y\n", "no gaze"),
        ("image,left,top\na.png,1,2\n", "no line names an x.*left.*--column x="),
        ("image,x,X,y\na.png,1,2,3\n", "could each be the x"),
        (CLEAN.replace("s1", "Zoë").encode("cp1252"), "not UTF-8.*--encoding cp1252"),
        (CLEAN.replace("1100.5", "about 5"), "line 2 has 'about 5' for x"),
        (CLEAN.replace("1100.5", "1100,5"), "line 2 has more cells.*semicolons"),
        (CLEAN.replace("a.png", '"a.png'), "quote on line 2"),
        (EUROPEAN.replace(";30;", ";30.5;"), "mixes decimal points and commas"),
        ("image;x;y\na.png;1.100;20\na.png;900;30\n", "'1.100' could be thousands"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@given(
    st.lists(st.floats(-50, 5000), min_size=1, max_size=8),
    st.sampled_from([1, 2, 4]),
    st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")]),
)
def test_numbers_read_back_in_any_convention(values, decimals, marks):
    convention = str.maketrans({".": marks[0], ",": marks[1]})
    cells = [f"{value:,.{decimals}f}".translate(convention) for value in values]
    mark = decimal_mark([set(cells)], ";")
    np.testing.assert_allclose([number(cell, mark) for cell in cells], values, atol=0.051)
