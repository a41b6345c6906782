"""What a recipe makes of a student beside its other kinds of system. Nothing is trained."""

import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import estimates, load_recipe
from jhu_robust.recipe.graph.graph import graph_of

RECIPE = """\
pair: fr-en
corpora:
  general: {generate: {domain: plain, split: train, size: 300}}
  chat: {generate: {domain: chat, split: train, size: 100}}
  posts: {monolingual: posts.txt}
  valid: {generate: {domain: plain, split: valid, size: 20}}
  test: {generate: {domain: plain, split: test, size: 20}}
validation: {general: [valid]}
tests: {general: [test]}
text: {preset: sentencepiece, size: 600}
model: {preset: tiny}
training: {preset: muon-tiny}
systems:
  teacher: {train: [general]}
  student: {distil_from: teacher, train: [general]}
"""
WITH_POSTS = "systems.student.train=[general, posts]"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.txt").write_text("Il pleut encore.\n")
    (tmp_path / "r.yaml").write_text(RECIPE)
    return lambda *changes: load_recipe(tmp_path / "r.yaml", overrides=changes)


def test_a_student_is_ensembled_only_with_systems_that_are_sure_to_have_its_subwords(load):
    ensemble = "systems.both={ensemble: [other, student]}"
    with pytest.raises(RecipeError, match=r"different vocabularies.*teacher's translations"):
        load("systems.other={train: [general]}", ensemble)
    assert "both" in load("systems.other={distil_from: teacher, train: [general]}", ensemble).systems
    assert "both" in load("systems.other={train: [general]}", ensemble, "text.learn_from=[chat]").systems


def test_a_student_of_monolingual_text_cannot_be_made_for_the_other_direction(load):
    back = "corpora.back={monolingual: posts.txt, back_translate: student}", "systems.last={train: [back]}"
    assert "last" in load(*back).systems
    with pytest.raises(RecipeError, match="trains on 'posts', which has text in only one language"):
        load(*back, WITH_POSTS)


def test_a_search_says_that_it_leaves_out_a_student_of_the_system_that_it_replaces(load):
    def warnings(searched):
        space = "space: {training: {learning_rate: [0.001, 0.002]}}"
        return " ".join(load(f"search={{enabled: true, trials: 2, stage_1: {searched}, {space}}}").warnings)

    assert "student is not made, since the search replaces its teacher" in warnings("teacher")
    assert "is not made" not in warnings("student")


def test_a_pretrained_teacher_does_not_mix_in_the_students_monolingual_text(load):
    tuned = "systems.tuned={continue_from: base, train: [chat], mix: 1, training: {preset: pretrained-cpu}}"
    recipe = load("systems.base={pretrained: demo}", tuned, "systems.student.distil_from=tuned", WITH_POSTS)
    assert recipe.systems["tuned"].mix_from == ("general",)


def test_the_teachers_translations_count_towards_the_disk(load):
    plain = load("systems.student=null", "systems.other={train: [general]}")
    assert (
        estimates.disk_needed(graph_of(load())).corpora > 1.3 * estimates.disk_needed(graph_of(plain)).corpora
    )
