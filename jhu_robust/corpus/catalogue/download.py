"""One file from an address. A broken transfer goes on from where it stopped: archives run to gigabytes."""

import time
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from jhu_robust import __version__
from jhu_robust.errors import DownloadError

OnBytes = Callable[[int, int | None], None]
"""Is told how many bytes there are so far, and how many in all."""

PAUSES = (1.0, 3.0, 9.0)
"""Seconds before each further try. A try that gets further than any before starts the count anew."""

_TIMEOUT_SECONDS = 60
_BLOCK_BYTES = 1 << 16
_WORTH_ANOTHER_TRY = (408, 416, 425, 429)


def download(url: str, partial: Path, on_bytes: OnBytes) -> None:
    """Completes `partial`. Only a checksum can tell that its start came from the same file."""
    pauses, furthest = iter(PAUSES), 0
    while True:
        try:
            _transfer(url, partial, on_bytes)
            return
        except DownloadError as error:
            size = partial.stat().st_size if partial.exists() else 0
            if size > furthest:
                pauses, furthest = iter(PAUSES), size
            pause = next(pauses, None)
            if pause is None or url.startswith("file:") or _is_refusal(error.__cause__):
                raise
            time.sleep(pause)


def _is_refusal(cause: BaseException | None) -> bool:
    return isinstance(cause, HTTPError) and cause.code < 500 and cause.code not in _WORTH_ANOTHER_TRY


def _transfer(url: str, partial: Path, on_bytes: OnBytes) -> None:
    held = partial.stat().st_size if partial.exists() else 0
    headers = {"User-Agent": f"jhu-robust/{__version__}", "Accept": "*/*"}
    request = Request(url, headers=headers | ({"Range": f"bytes={held}-"} if held else {}))
    try:
        response = _from_network(lambda: urlopen(request, timeout=_TIMEOUT_SECONDS))
    except DownloadError as error:
        if getattr(error.__cause__, "code", None) == 416:
            partial.unlink(missing_ok=True)
        raise
    with response:
        done = held if response.headers.get("Content-Range", "").startswith(f"bytes {held}-") else 0
        length = response.headers.get("Content-Length", "")
        total = done + int(length) if length.isdecimal() else None
        with partial.open("ab" if done else "wb") as stream:
            while block := _from_network(lambda: response.read(_BLOCK_BYTES)):
                done += stream.write(block)
                on_bytes(done, total)
    if total is not None and done < total:
        raise DownloadError(f"the connection ended after {done:,} of {total:,} bytes")


def _from_network(action: Callable[[], Any]) -> Any:
    """Keeps the network's errors apart from the disk's, which no further try would mend."""
    try:
        return action()
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) and not isinstance(error, HTTPError) else error
        raise DownloadError(str(cause) or type(error).__name__) from error
