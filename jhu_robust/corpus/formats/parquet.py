"""The records of a Parquet file, such as a data set from Hugging Face."""

from collections.abc import Iterator
from typing import Any

from jhu_robust.corpus.corpus_file import CorpusFile

_ROWS_AT_ONCE = 4096


def parquet_records(file: CorpusFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record with its number, counted from 1."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise file.error(
            None, "reading Parquet needs pyarrow. In a clone of jhu-robust, run: pip install '.[parquet]'"
        ) from None
    try:
        with file.open_binary() as stream:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(_ROWS_AT_ONCE)
            yield from enumerate(
                (row for each in batches for row in each.to_pylist(maps_as_pydicts="lossy")), 1
            )
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise file.error(
            None, f"it cannot be read as Parquet ({error}). Copy or download it again."
        ) from error
