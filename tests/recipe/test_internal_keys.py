import pytest

from docs.generate.source import keys_of
from jhu_robust.errors import JhuRobustError
from jhu_robust.recipe import load_recipe
from jhu_robust.system.pretrained import Pretrained


def test_a_key_that_only_a_stored_system_has_is_neither_listed_nor_taken():
    assert {key.name for key in keys_of(Pretrained.Options)} & {"name", "origin", "is_tuned"} == {"name"}
    with pytest.raises(JhuRobustError, match=r"is_tuned.*only a stored system"):
        load_recipe("fr-en", overrides=["systems.own.pretrained={name: a/b, is_tuned: true}"])
