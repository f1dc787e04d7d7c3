"""Recordings for the tests, and what FFmpeg's own programs read in them."""

import json
import struct
import subprocess

import cv2  # before av, as in the package

# isort: split
import av
import numpy as np

from support import program

CARD = "-f lavfi -i testsrc2=size=160x96:rate=30:duration=1"
H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p"
# Silence, but for a beep that begins half a second in.
BEEP = "-f lavfi -i aevalsrc=sin(2*PI*880*t)*between(t\\,0.5\\,0.7):d=1:s={rate}"


def ffmpeg(*parts, data=None):
    """Run it, and give its standard output. A string is split into words; a path is not."""
    words = [word for part in parts for word in (part.split() if isinstance(part, str) else [part])]
    command = [program("ffmpeg"), "-v", "error", "-y", *words]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def make(path, *parts):
    ffmpeg(*parts, path)
    return path


def encode(path, images, *parts, layout="bgr24"):
    """A recording of these pictures, 30 a second."""
    height, width = images[0].shape[:2]
    raw = f"-f rawvideo -pix_fmt {layout} -s {width}x{height} -r 30 -i -"
    ffmpeg(raw, *parts, path, data=np.ascontiguousarray(images).tobytes())
    return path


def probe(path, entries, streams="V:0"):
    command = [program("ffprobe"), "-v", "quiet", "-of", "json", "-select_streams", streams]
    return json.loads(subprocess.check_output([*command, "-show_entries", entries, path]))


def stamps(path):
    """Each frame's time as stored, or NaN where it has none."""
    frames = probe(path, "frame=best_effort_timestamp_time")["frames"]
    return np.array([float(frame.get("best_effort_timestamp_time", "nan")) for frame in frames])


def first_picture(path):
    """Upright, with square pixels."""
    png = ffmpeg(
        "-i", path, "-vf scale=round(iw*sar):ih,format=rgb24 -frames:v 1 -c:v png -f image2pipe -"
    )
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)


def beep_time(path):
    """When the sound is first loud, in seconds after the first frame."""
    pcm = ffmpeg(
        "-copyts -i",
        path,
        "-af aresample=8000:async=1:min_hard_comp=0.001:first_pts=0 -ac 1 -f f32le -",
    )
    loud = np.flatnonzero(np.abs(np.frombuffer(pcm, np.float32)) > 0.25)
    return loud[0] / 8000 - stamps(path)[0]


def set_matrix(path, a, b, c, d):
    """Write the display matrix of an MP4's first track, as a phone does."""
    data = bytearray(path.read_bytes())
    matrix = [value << 16 for value in (a, b, 0, c, d, 0, 0, 0)]
    struct.pack_into(">8i", data, data.rindex(b"tkhd") + 44, *matrix)
    path.write_bytes(data)
    return path


def spoil_packet(source, path, number):
    """A copy of an MP4 in which one video packet is noise."""
    packet = probe(source, "packet=pos,size")["packets"][number]
    place, size = int(packet["pos"]), int(packet["size"])
    data = bytearray(source.read_bytes())
    data[place : place + size] = b"\xfe" * size
    path.write_bytes(data)
    return path


def scene(count=30, size_wh=(320, 180)):
    """A red disc that crosses a gray ground with two other shapes on it."""
    width, height = size_wh
    images = np.full((count, height, width, 3), 110, np.uint8)
    for index, image in enumerate(images):
        cv2.rectangle(
            image, (width // 8, height // 6), (width // 6, height // 4), (60, 170, 50), -1
        )
        cv2.circle(image, (width * 3 // 4, height // 4), height // 20, (170, 170, 170), -1)
        cv2.circle(
            image, (width // 3 + 2 * index, height * 2 // 3), height // 12, (30, 30, 220), -1
        )
    return images


def difference(one, other):
    assert one.shape == other.shape
    return np.abs(one.astype(int) - other).mean()


def crop_by_container(source, path, *, top, bottom, left, right):
    """A copy of an MP4 whose index comes last, with a `clap` box. Any other suffix is remuxed."""
    data = bytearray(source.read_bytes())
    entry = data.index(b"avc1", data.rindex(b"stsd")) - 4
    width, height = struct.unpack_from(">HH", data, entry + 32)
    fields = (width - left - right, 1, height - top - bottom, 1, left - right, 2, top - bottom, 2)
    box = struct.pack(">I4s8i", 40, b"clap", *fields)
    end = entry + struct.unpack_from(">I", data, entry)[0]
    around = [data.rindex(name) - 4 for name in b"moov trak mdia minf stbl stsd".split()]
    for start in [*around, entry]:
        struct.pack_into(">I", data, start, struct.unpack_from(">I", data, start)[0] + len(box))
    mp4 = path.with_suffix(".mp4")
    mp4.write_bytes(data[:end] + box + data[end:])
    if path != mp4:  # by PyAV, since Debian's ffmpeg is too old to know of the crop
        with av.open(mp4) as old, av.open(path, "w") as new:
            stream = new.add_stream_from_template(old.streams.video[0])
            for packet in old.demux():
                if packet.size:
                    packet.stream = stream
                    new.mux(packet)
