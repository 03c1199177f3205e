"""Compress data for the page, in the form that `unpack` in `scripts/data.js` reads."""

import zlib
from base64 import b64encode

import orjson


def packed(value: object) -> str:
    """Return a value as compressed JSON in base 64, which no user's text can break out of."""
    return b64encode(zlib.compress(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY))).decode()
