"""Bounded reading and atomic writing."""

from fogcast.files.foreign import refuse_foreign
from fogcast.files.read import MAX_BYTES, open_zip, parse_json, read_arrays, read_bytes, read_json, read_text, read_utf8
from fogcast.files.text import decode, decoding
from fogcast.files.write import atomic, refuse_existing, system_failure, write_text, writing

__all__ = [
    "MAX_BYTES", "atomic", "decode", "decoding", "open_zip", "parse_json", "read_arrays", "read_bytes", "read_json",
    "read_text", "read_utf8", "refuse_existing", "refuse_foreign", "system_failure", "write_text", "writing",
]  # fmt: skip
