"""Facts as bytes. The format is typed and runs no code, since an index can come with a checkout."""

import zlib

from msgspec import msgpack

from indexer.facts.model import Facts

_ENCODER = msgpack.Encoder()
_DECODER = msgpack.Decoder(Facts)

# Compressing takes three times as long as encoding, and small Facts gain the least from it.
_MAX_UNCOMPRESSED = 48 * 1024
_ZLIB_START = b"x"  # No MessagePack map starts so.


def encode(facts: Facts) -> bytes:
    packed = _ENCODER.encode(facts)
    return zlib.compress(packed, 1) if len(packed) > _MAX_UNCOMPRESSED else packed


def decode(encoded: bytes) -> Facts:
    return _DECODER.decode(zlib.decompress(encoded) if encoded[:1] == _ZLIB_START else encoded)
