"""Downloads one file. Archives run to gigabytes, so a broken transfer resumes, which pooch's would not."""

import time
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from ssl import SSLError
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from jhu_robust.errors import DownloadError
from jhu_robust.version import __version__

OnBytes = Callable[[int, int | None], None]
"""Is told how many bytes there are so far, and how many in all."""

PAUSES = (1.0, 3.0, 9.0)
"""Seconds before each further try. A try that gets further than any before starts the count anew."""

_TIMEOUT_SECONDS = 60
_BLOCK_BYTES = 1 << 16
_RANGE_IS_WRONG = 416
_WORTH_A_RETRY = (408, _RANGE_IS_WRONG, 425, 429)
# Any other OSError is the disk's, which no further try would mend.
_NETWORK_ERRORS = (URLError, HTTPException, ConnectionError, TimeoutError, SSLError, ValueError)


def download(url: str, partial: Path, on_bytes: OnBytes) -> None:
    """Completes `partial`. Only a checksum can tell that its start came from the same file."""
    pauses, furthest = iter(PAUSES), 0
    while True:
        try:
            return _transfer(url, partial, on_bytes)
        except _NETWORK_ERRORS as error:
            status = error.code if isinstance(error, HTTPError) else None
            if status == _RANGE_IS_WRONG:
                partial.unlink(missing_ok=True)
            if _size(partial) > furthest:
                pauses, furthest = iter(PAUSES), _size(partial)
            is_refused = url.startswith("file:") or (status and status < 500 and status not in _WORTH_A_RETRY)
            if is_refused or (pause := next(pauses, None)) is None:
                cause = error.reason if isinstance(error, URLError) and not status else error
                raise DownloadError(str(cause) or type(error).__name__) from error
            time.sleep(pause)


def _transfer(url: str, partial: Path, on_bytes: OnBytes) -> None:
    held, headers = _size(partial), {"User-Agent": f"jhu-robust/{__version__}", "Accept": "*/*"}
    request = Request(url, headers=headers | ({"Range": f"bytes={held}-"} if held else {}))
    with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
        done = held if response.headers.get("Content-Range", "").startswith(f"bytes {held}-") else 0
        length = response.headers.get("Content-Length", "")
        total = done + int(length) if length.isdecimal() else None
        with partial.open("ab" if done else "wb") as stream:
            while block := response.read(_BLOCK_BYTES):
                done += stream.write(block)
                on_bytes(done, total)
    if total is not None and done < total:
        raise ConnectionError(f"the connection ended after {done:,} of {total:,} bytes")


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0
