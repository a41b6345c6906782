"""What a run checks about a corpus as it reads it, before anything is trained on it."""

import re
from collections.abc import Sequence

from jhu_robust.corpus.language_check import corpus_findings
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.notices import LOGGER

# Posts have `&gt;` and `&amp;` of their own. These come only from Moses's tokenizer.
_MOSES_ESCAPE = re.compile(r"&apos;|&quot; | &quot;|&#91;|&#124;| @-@ ")
_NOTEWORTHY_SHARE = 0.02


def require_right_sides(sample: Sequence[tuple[str, str]], pair: Pair, name: str) -> None:
    """Raises InputError for sides that are clearly swapped or no text, and warns where that is doubtful."""
    for message, is_certain in corpus_findings(sample, pair):
        if is_certain:
            raise InputError(
                f"{name}: {message}. Correct `source` and `target`, or give `columns`. "
                "If the corpus is right as it is, set `check_languages: false` for it, or give `filter` "
                "--no-check-languages."
            )
        LOGGER.warning("%s: %s.", name, message)


def warn_if_escaped(sample: Sequence[tuple[str, str]], name: str) -> None:
    escapes = [found[0].strip() for both in sample if (found := _MOSES_ESCAPE.search("\n".join(both)))]
    if len(escapes) > _NOTEWORTHY_SHARE * len(sample):
        LOGGER.warning(
            "%s: %d of %d sampled pairs have Moses's escapes, such as %s, which a model would learn to "
            "write. Set `detokenize: true` for this corpus.",
            *(name, len(escapes), len(sample), escapes[0]),
        )
