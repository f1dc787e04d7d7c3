"""The largest frame that is read."""

MAX_PIXELS = 2**27  # 16384 × 8192, four times 8K: one such frame is 400 MB as BGR
LIMIT = f"the limit of {MAX_PIXELS // 10**6} megapixels"


def check_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(f"{name} is {width}×{height}, past {LIMIT}: scale it down first")
