import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import load_recipe


def doubling(line):
    return "a0: &a0 {x: y}\n" + "".join(line.format(n=n + 1, m=n) + "\n" for n in range(15))


def values(count):
    return str(list(range(1, count + 1)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (doubling("a{n}: &a{n} [*a{m}, *a{m}, *a{m}, *a{m}]"), "over 20,000 values"),
        (doubling("a{n}: &a{n} {{<<: [*a{m}, *a{m}, *a{m}, *a{m}]}}"), "over 20,000 values"),
        ("a: &a {<<: *a}", "over 20 levels"),
        ("a: " + "[" * 30 + "]" * 30, "over 20 levels"),
        ("# comment\n" * 30_000, "over 200,000 characters"),
        (
            "search:\n  sampler: grid\n"
            f"  space: {{training: {{seed: {values(999)}}}, text: {{size: {values(999)}}}}}",
            "the grid has .* combinations, and the limit is 100,000",
        ),
        ("search: {trials: 1000000}", "less than or equal to 2000"),
        ("studies: {general: {vocabulary: {seeds: 101}}}", "less than or equal to 100"),
        (
            "search: {enabled: false}\nstudies:\n  general:\n    vocabulary: {}\n"
            f"    tune: {{training: {{seed: {values(40)}, warmup: {values(40)}}}}}",
            "1,?000",
        ),
    ],
    ids=range(9),
)
def test_a_recipe_past_a_limit_is_refused(tmp_path, text, cause):
    (tmp_path / "big.yaml").write_text(f"extends: ja-en\n{text}")
    with pytest.raises(RecipeError, match=cause):
        load_recipe(tmp_path / "big.yaml")


def test_a_scale_cannot_be_a_path(tmp_path):
    (tmp_path / "a.yaml").write_text("pair: fr-en\nscale: x/../../up")
    with pytest.raises(RecipeError, match="must be a name"):
        load_recipe(tmp_path / "a.yaml")


def test_a_recipe_runs_no_code(tmp_path):
    (tmp_path / "a.yaml").write_text(f"extends: fr-en\npair: !!python/object/apply:os.mkdir [{tmp_path}/ran]")
    with pytest.raises(RecipeError, match="line 2: pair"):
        load_recipe(tmp_path / "a.yaml")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "override",
    [
        'systems={"../up": {train: [general]}}',
        'corpora={"/tmp/up": {generate: {domain: plain, split: test, size: 9}}}',
        'submissions={"../up": {corpus: blind}}',
    ],
)
def test_a_name_cannot_be_a_path(override):
    with pytest.raises(RecipeError, match="up"):
        load_recipe("fr-en", overrides=[override])
