import pytest

from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.corpus.steps import corpus_step
from jhu_robust.errors import RecipeError
from jhu_robust.languages import Pair
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.recipe.graph.graph import graph_of

PAIRS = ["fr-en", "en-fr", "ja-en", "en-ja", "de-en", "en-de"]


@pytest.mark.parametrize("scale", ["demo", "small", "paper"])
@pytest.mark.parametrize("pair", PAIRS)
def test_each_variant_has_a_system_of_the_same_size_and_text_to_compare_with(pair, scale):
    robust = load_recipe(f"{pair}-robust", scale)
    name = "low" if "de" in pair else "plain-1" if "fr" in pair else "general"
    ours, theirs = robust.systems[robust.stages[0]], robust.systems[name]
    assert ours.text.protect and not (theirs.text.protect or theirs.text.inline_casing)
    assert (ours.model.size, ours.train) == (theirs.model.size, theirs.train)
    if name == "low":
        assert theirs == load_recipe(pair, scale).systems[name]
    else:
        # A dictionary needs tied embeddings, and room for its words in the source.
        assert (
            ours.model.model_copy(update={"tying": theirs.model.tying, "max_length": theirs.model.max_length})
            == theirs.model
        )
        assert ours.training == theirs.training
    assert robust.pair == pair and not robust.warnings


def test_a_dry_run_plans_the_reverse_system_and_each_share(cli, tmp_path):
    plan = cli("run", "en-fr-robust", "--scale", "paper", "--dry-run", "--work", tmp_path).stdout
    for step in (
        "fetch mtnt-monolingual-fr",
        "train reverse-reverse",
        "back-translate reddit",
        "robust at 75%",
    ):
        assert step in plan
    assert "train reverse " not in plan


def test_a_search_can_vary_the_robust_system(tmp_path):
    recipe = load_recipe("ja-en-robust", overrides=["search.enabled=true"])
    assert recipe.stages == ("robust-1", "robust") and "adapted" in graph_of(recipe).fixed_systems
    Run(recipe, work=tmp_path)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("corpora.reddit.back_translate=nobody", "there is no system 'nobody'"),
        ("corpora.noisy-test.back_translate=reverse", "would change the references"),
        ("corpora.reddit.back_translate=null", "has no source side"),
        (
            "corpora.reddit.catalogue=mtnt-monolingual-ja",
            "is in ja, but it must be in the target language, en",
        ),
        ("systems.reverse.train=[general, reddit]", "'reverse' needs 'reddit', so it cannot also write"),
        ("corpora.reddit.column=2", "`column` goes with `monolingual`"),
        ("systems.robust-1.text.tags=[redit]", "no corpus with the tag 'redit'"),
        ("decoding.tag=news", "no tag in text.tags called 'news'"),
        ("systems.robust.weights.news=2", "no corpus in its `train` called 'news'"),
        ("systems.robust.weights.noisy=0", "greater than 0"),
        ("systems.robust-1.mix=1", "`mix` can be used only with `continue_from`"),
        ("systems.robust.interpolate=[50]", "less than or equal to 1"),
        ("validation.general=[]", "validation set"),
        ("systems.robust.method=rescore", "`method` can be used only with `combine`"),
        ("systems.combined.combine=[robust, combined]", "depends on itself"),
        ("systems.plain.continue_from=combined", "a combination"),
        ("misspellings.file=none.txt", "there is no file"),
        ("card.raw=noisy-test", "give both `raw` and `normalized`"),
        ("card.systems=[robustt]", "there is no system 'robustt'"),
        ("card.test=noisy-valid", "there is no test set"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(override, message):
    with pytest.raises(RecipeError, match=message):
        load_recipe("fr-en-robust", "paper", [override])


@pytest.mark.parametrize(
    ("overrides", "warning"),
    [
        (["only=[adapted]"], "card leaves out robust"),
        (["search.enabled=true"], "combined is not made"),
        (["systems.robust-1.decoding.tag=synthetic"], "none of its training corpora has"),
    ],
)
def test_what_would_pass_unnoticed_gets_a_warning(overrides, warning):
    assert warning in " ".join(load_recipe("fr-en-robust", overrides=overrides).warnings)


@pytest.mark.parametrize(("content", "column"), [("One.\n\nTwo.\n", None), ("One.\t1\nTwo.\t2\n", 1)])
def test_a_monolingual_table_may_have_any_number_of_columns(content, column, tmp_path):
    (tmp_path / "posts.tsv").write_text(content)
    step = corpus_step(
        "posts", CorpusSettings(monolingual=tmp_path / "posts.tsv", column=column), Pair("fr", "en")
    )
    assert [target for _, target in step._pairs([tmp_path / "posts.tsv"])] == ["One.", "Two."]


@pytest.mark.parametrize(("weight", "is_fixed"), [(3, True), (2.5, False), (0.5, False)])
def test_a_whole_weight_repeats_text_that_is_segmented_once(tmp_path, weight, is_fixed):
    recipe = load_recipe(
        "ja-en", overrides=["search.enabled=false", f"systems.general.weights.general={weight}"]
    )
    names = [step.name for step in Run(recipe, work=tmp_path).dry_run().steps]
    assert ("segment general for general" in names) == is_fixed
