from pathlib import Path

import pytest

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.errors import RecipeError
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.workflow import Workflow


@pytest.mark.parametrize(
    ("option", "published", "read"),
    [
        (
            "detokenize",
            ("「 猫 」 と New York の 犬 。", "It &apos;s a &quot; cat &quot; , too ."),
            ("「猫」とNew Yorkの犬。", 'It\'s a "cat", too.'),
        ),
        ("normalize_target", ("“猫”…", "It’s a “cat” too…"), ("“猫”…", 'It\'s a "cat" too...')),
    ],
)
def test_a_corpus_is_put_right_as_it_is_read(option, published, read, tmp_path):
    (tmp_path / "pairs.tsv").write_text("\t".join(published))
    recipe = load_recipe("ja-en", overrides=[f"corpora.noisy={{file: {tmp_path}/pairs.tsv, {option}: true}}"])
    Workflow({Path("corpus"): SystemPlans(graph_of(recipe)).corpora.ready("noisy")}, tmp_path, "run").run()
    assert list(stored_pairs(tmp_path / "run/corpus")) == [read]


def test_a_reference_is_never_normalised():
    with pytest.raises(RecipeError, match="would change the references"):
        load_recipe("ja-en", overrides=["corpora.noisy-test.normalize_target=true"])
