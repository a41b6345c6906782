"""A number for a text or a pair."""

import hashlib


def stable_hash(*lines: str) -> int:
    """Of 64 bits. `hash()` changes between runs, and so would each sample, and the rare collision."""
    text = "\n".join(lines).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())
