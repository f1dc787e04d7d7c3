"""Pictures in ROS's encodings, and bags that hold them."""

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from foveate.ros.types import TF, typestore

EPOCH = 1_700_000_000 * 10**9
BAYER = ["bayer_rggb8", "bayer_bggr8", "bayer_gbrg8", "bayer_grbg8", "bayer_grbg16"]
LOSSLESS = ["rgb8", "bgr8", "rgba8", "bgra8", "rgb16", "8UC3"]
GRAY = ["mono8", "mono16"]
YUV = ["yuv422", "uyvy", "yuv422_yuy2", "yuyv"]
PLANAR = ["nv12", "nv21", "nv24"]
RED, BLUE, YELLOW = (240, 70), (70, 150), (170, 190)  # where the scene's discs are


def scene(red=True):
    image = np.full((240, 320, 3), 110, np.uint8)
    cv2.circle(image, BLUE, 16, (210, 60, 20), -1)
    cv2.circle(image, YELLOW, 10, (40, 220, 230), -1)
    if red:
        cv2.circle(image, RED, 13, (20, 20, 200), -1)
    return cv2.GaussianBlur(image, (0, 0), 1)


def samples(image, encoding):
    """The picture as the encoding's name spells it out, without OpenCV's conversion codes."""
    b, g, r = np.moveaxis(image.astype(float), 2, 0)
    planes = {"b": b, "g": g, "r": r, "a": np.full_like(b, 255)}
    luma = 0.299 * r + 0.587 * g + 0.114 * b
    if encoding in YUV:
        y = 16 + luma * 219 / 255
        u, v = 128 + (b - luma) * 224 / 255 / 1.772, 128 + (r - luma) * 224 / 255 / 1.402
        pairs = [(plane[:, ::2] + plane[:, 1::2]) / 2 for plane in (u, v)]
        chroma = np.stack(pairs, 2).reshape(y.shape)
        pixels = np.dstack([y, chroma] if "yuy" in encoding else [chroma, y])
    elif encoding.startswith("bayer"):
        pixels = np.empty_like(b)
        for (row, column), color in zip(np.ndindex(2, 2), encoding[6:10], strict=True):
            pixels[row::2, column::2] = planes[color][row::2, column::2]
    elif encoding in GRAY:
        pixels = luma
    else:
        pixels = np.dstack([planes[c] for c in encoding.replace("8UC3", "bgr") if c in planes])
    pixels = pixels.round().astype(np.uint8)
    return pixels.astype(np.uint16) * 257 if encoding.endswith("16") else pixels


def planes(image, encoding, padding):
    """Rows of luma, and then of chroma pairs, as V4L2 lays them out. Returns the bytes and step."""
    b, g, r = np.moveaxis(image.astype(float), 2, 0)
    luma = 0.299 * r + 0.587 * g + 0.114 * b
    u, v = 128 + (b - luma) * 224 / 255 / 1.772, 128 + (r - luma) * 224 / 255 / 1.402
    chroma, shrink = np.dstack([v, u] if encoding == "nv21" else [u, v]), 1 + (encoding != "nv24")
    chroma = cv2.resize(chroma, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    parts = [
        (16 + luma * 219 / 255, padding),
        (chroma.reshape(len(chroma), -1), 2 * padding // shrink),
    ]
    data = np.concatenate([np.pad(rows, ((0, 0), (0, pad))).ravel() for rows, pad in parts])
    return {"data": data.round().astype(np.uint8), "step": image.shape[1] + padding}


def image_fields(image, encoding="bgr8", *, padding=0, big_endian=False):
    if encoding in PLANAR:
        return image_fields(image) | planes(image, encoding, padding) | {"encoding": encoding}
    pixels = samples(image, encoding)
    pixels = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = pixels.reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    return {
        "height": image.shape[0],
        "width": image.shape[1],
        "encoding": encoding,
        "is_bigendian": int(big_endian),
        "step": rows.shape[1],
        "data": rows.ravel(),
    }


def compressed_fields(pixels, suffix=".png", format="png"):
    return {"format": format, "data": cv2.imencode(suffix, pixels)[1].ravel()}


def info_fields(focal=300.0, size_wh=(320, 240), distortion=(-0.2, 0.05, 0, 0, 0)):
    width, height = size_wh
    k = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    return {
        "height": height,
        "width": width,
        "distortion_model": "plumb_bob",
        "d": np.array(distortion, float),
        "k": k.ravel(),
        "r": np.eye(3).ravel(),
        "p": np.c_[k * [[0.9, 1, 1], [1, 0.9, 1], [1, 1, 1]], np.zeros(3)].ravel(),
        "binning_x": 0,
        "binning_y": 0,
    }


def transforms(stamp, *links, ros1=False):
    """A `TFMessage`'s bytes, from (parent, child, quaternion) for each link."""
    store = typestore(ros1=ros1)

    def new(kind, *fields):
        return store.types[kind.replace("/", "/msg/")](*fields)

    time, stamped = new("builtin_interfaces/Time", *divmod(stamp, 10**9)), []
    for parent, child, quaternion in links:
        shift = new("geometry_msgs/Vector3", 0.1, 0.2, 0.3)
        move = new("geometry_msgs/Transform", shift, new("geometry_msgs/Quaternion", *quaternion))
        header = new("std_msgs/Header", *[0] * ros1, time, parent)
        stamped.append(new("geometry_msgs/TransformStamped", header, child, move))
    serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
    return bytes(serialize(store.types[TF](stamped), TF))


def neck(pan, tilt=0.0):
    """The links of a pan-tilt head."""
    return [
        ("base", "neck", (0, 0, np.sin(pan / 2), np.cos(pan / 2))),
        ("neck", "eye", (0, np.sin(tilt / 2), 0, np.cos(tilt / 2))),
    ]


MOUNT = ("eye", "eye_optical", (-0.5, 0.5, -0.5, 0.5))  # REP 103's optical frame


def write_bag(path, entries, storage="mcap", *, compression=None):
    """Write (topic, stamp in ns, fields or raw bytes), arriving 40 ms apart. Returns the path."""
    ros1 = storage == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    types, connections = store.types, {}
    if ros1:
        writer = rosbag1.Writer(path := path.with_suffix(".bag"))
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    with writer:
        for index, (topic, stamp, data) in enumerate(entries):
            if isinstance(data, dict):
                name = "Image" if "step" in data else "CameraInfo" if "k" in data else None
                kind = f"sensor_msgs/msg/{name or 'CompressedImage'}"
                time = types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
                header = types["std_msgs/msg/Header"](*[index] * ros1, time, "eye_optical")
                fields = {k.upper() if ros1 and len(k) == 1 else k: v for k, v in data.items()}
                if name == "CameraInfo":
                    fields["roi"] = types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
                serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
                data = serialize(types[kind](header=header, **fields), kind)
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
            elif topic.startswith("/tf") and topic not in connections:
                known = typestore(ros1=ros1)
                connections[topic] = writer.add_connection(topic, TF, typestore=known)
            writer.write(connections[topic], EPOCH + 10**9 + index * 40_000_000, data)
    return path


def clip(count=3, topic="/eye/image_raw", fields=None):
    """Entries for `write_bag`, stamped 0.1 s apart."""
    fields = fields or image_fields(scene())
    return [(topic, EPOCH + index * 10**8, fields) for index in range(count)]
