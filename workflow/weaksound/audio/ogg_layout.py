"""Whether an Ogg file is one that libsndfile reads whole, and on the recording's clock."""

import mmap
import zlib
from typing import BinaryIO

_PAGE, _FIRST_PAGE = b"OggS\0", b"OggS\0\2"
_HEADER_BYTES = 27
_CHECKSUM = slice(22, 26)
_MIRRORED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def is_one_intact_stream(file: BinaryIO) -> bool:
    """Whether no other stream begins, and no damage has a page after it. The end may be cut off."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        position = 0
        while length := _length_of_intact_page(content, position):
            position += length
            if content[position : position + len(_FIRST_PAGE)] == _FIRST_PAGE:
                return False
        return content.find(_PAGE, position + 1) < 0


def _length_of_intact_page(content: mmap.mmap, start: int) -> int:
    header = content[start : start + _HEADER_BYTES]
    if len(header) < _HEADER_BYTES or not header.startswith(_PAGE):
        return 0
    segments = content[start + _HEADER_BYTES : start + _HEADER_BYTES + header[-1]]
    length = _HEADER_BYTES + len(segments) + sum(segments)
    # Ogg's checksum is zlib's, but with each byte's bits in the other order, and never inverted.
    page = bytearray(content[start : start + length].translate(_MIRRORED_BITS))
    stated, page[_CHECKSUM] = int.from_bytes(page[_CHECKSUM], "big"), bytes(4)
    checksum = zlib.crc32(page, 0xFFFFFFFF) ^ 0xFFFFFFFF
    return length if checksum == stated else 0
