"""The public functions take strings for paths and pairs, and name a line that is not a string."""

import math
import re

import pytest

import jhu_robust
from jhu_robust import System, check_submission, compare_runs, load_recipe, read_results, write_submission
from jhu_robust.corpus import read_lines
from jhu_robust.corpus.demo import generate
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.submission import source_segments
from jhu_robust.text.noise import NoiseSettings, add_noise, read_word_list


def test_a_submission_is_written_and_checked_by_strings(tmp_path):
    sources, targets = map(list, zip(*generate("fr-en", "plain", "test", 5), strict=True))
    write_lines(tmp_path / "test.fr", sources)
    source, output = str(tmp_path / "test.fr"), str(tmp_path / "out.txt")
    assert source_segments(source, "fr-en") == sources
    write_submission(targets, source, "fr-en", "team", output)
    assert check_submission(output, source, "fr-en").segments == 5
    assert list(read_lines(output)) == targets
    with pytest.raises(InputError, match="Line 2 of the translations is not a string: it is nan"):
        write_submission([targets[0], math.nan, *targets[2:]], source, "fr-en", "team", output)


def test_folders_and_lists_are_named_by_strings(tmp_path):
    assert load_recipe("fr-en", data=str(tmp_path)).data == tmp_path
    write_lines(tmp_path / "words", ["house hause"])
    assert read_word_list(str(tmp_path / "words")) == {"house": ["hause"]}
    for read in (read_results, lambda folder: compare_runs(folder, folder)):
        with pytest.raises(InputError, match=re.escape(str(tmp_path))):
            read(str(tmp_path))


def test_noise_and_the_card_name_what_is_not_a_string():
    with pytest.raises(InputError, match="Line 2 of the text is not a string"):
        list(add_noise(["A cat.", math.nan], NoiseSettings()))
    with pytest.raises(InputError, match="Pair 2 is not two strings"):
        jhu_robust.robustness_card(System("cmd:cat", pair="fr-en"), [("a", "b"), ("c", math.nan)])
