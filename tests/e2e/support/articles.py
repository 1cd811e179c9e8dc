"""Articles and their files, as writers have them."""
import struct
import zlib


def picture(seed: int, padding: int = 0) -> bytes:
    """A PNG that no other seed gives, with `padding` more bytes that show nothing."""
    def chunk(kind: bytes, data: bytes) -> bytes:
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    row = b"\0" + seed.to_bytes(3, "big") * 8
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 8, 8, 8, 2, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(row * 8)) + chunk(b"paDd", bytes(padding))
            + chunk(b"IEND", b""))


def article(body: str = "High water is at ten.", front: str = "",
            title: str = "Tide tables") -> str:
    """Its body starts on line 5, or lower by the lines of `front`."""
    return f"---\ntitle: {title}\n{front}{chr(10) if front else ''}---\n\n{body}\n"
