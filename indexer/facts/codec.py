"""Facts as bytes. The format is typed and runs no code, since an index can come with a checkout."""

import zlib

from msgspec import msgpack

from indexer.facts.model import Facts

_ENCODER = msgpack.Encoder()
_DECODER = msgpack.Decoder(Facts)


def encode(facts: Facts) -> bytes:
    return zlib.compress(_ENCODER.encode(facts), 1)


def decode(encoded: bytes) -> Facts:
    return _DECODER.decode(zlib.decompress(encoded))
