"""Short files with the headers that field recorders write."""

import io
import struct

import av
import numpy as np

RATE = 8000
SAMPLES = np.random.default_rng(0).integers(-3000, 3000, RATE // 4).astype("<i2")


def chunk(name, body, pad=True):
    return name + struct.pack("<I", len(body)) + body + b"\0" * (pad and len(body) % 2)


def wav(before=b"", after=b"", first=b"", *, floats=False):
    """A quarter of a second, with further chunks before `fmt `, before `data` and after it."""
    samples, kind = ((SAMPLES / 32768).astype("<f4"), 3) if floats else (SAMPLES, 1)
    width = samples.itemsize
    layout = struct.pack("<HHIIHH", kind, 1, RATE, width * RATE, width, 8 * width)
    body = first + chunk(b"fmt ", layout) + before + chunk(b"data", samples.tobytes()) + after
    return chunk(b"RIFF", b"WAVE" + body, pad=False)


def flac(**comments):
    with av.open(buffer := io.BytesIO(), "w", format="flac") as container:
        container.metadata.update(comments)
        stream = container.add_stream("flac", rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(SAMPLES[None], format="s16", layout="mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def guano(stamp, *lines, pad=True):
    text = "\n".join(["GUANO|Version:1.0", *lines, f"Timestamp:{stamp}"])
    return chunk(b"guan", text.encode(), pad)


def wamd(stamp):
    tags = {0: struct.pack("<H", 1), 1: b"SM4", 5: stamp.encode()}
    return chunk(b"wamd", b"".join(struct.pack("<HI", k, len(v)) + v for k, v in tags.items()))


def bext(date, clock):
    body = struct.pack("<256s32s32s10s8s", b"", b"ZOOM", b"", date.encode(), clock.encode())
    return chunk(b"bext", body.ljust(858, b"\0"))


def comment(when, who="by AudioMoth 24A1B2C35F000001"):
    return f"Recorded at {when} {who} at medium gain while battery was 4.4V."


def audiomoth(*when, after=b""):
    info = chunk(b"ICMT", comment(*when).encode().ljust(384, b"\0"))
    return wav(chunk(b"LIST", b"INFO" + info + chunk(b"IART", b"AudioMoth\0")), after)
