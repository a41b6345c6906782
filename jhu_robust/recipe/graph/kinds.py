"""Works out the facts about a system, with one function for each kind of system.

To add a kind, give it a key in system_section.py, a function here, and a function for its steps in
plan/systems.py. Each of those files lists the kinds in `_KINDS`. A function here gets the node with all that
the system inherits, and returns a copy with the facts of its kind, or raises InputError.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

from jhu_robust.corpus.demo import generate
from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.engines.pretrained.direction import require_direction
from jhu_robust.engines.pretrained.hub import is_a_chat_model
from jhu_robust.engines.pretrained.jobs import CHAT_BEAM
from jhu_robust.errors import InputError, JhuRobustError
from jhu_robust.files import stored_lines
from jhu_robust.languages import Pair
from jhu_robust.metrics.registry import metric_info
from jhu_robust.recipe.graph.node import SystemNode, Vocabulary
from jhu_robust.recipe.problems import Problem, ProblemError
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.system_section import DecodingSection, SystemSection, with_noise
from jhu_robust.settings import part
from jhu_robust.system import System
from jhu_robust.system.combination import Combination
from jhu_robust.system.description import TEXT, CombinationSettings
from jhu_robust.system.kinds import TRANSLATORS, has_a_command
from jhu_robust.system.models import abilities_of_models
from jhu_robust.system.outputs import SETS
from jhu_robust.system.outside import is_from_outside
from jhu_robust.system.pretrained import ABILITIES, Pretrained
from jhu_robust.system.server import Server
from jhu_robust.text import TextPipeline
from jhu_robust.text.dictionary.settings import dictionary_versions
from jhu_robust.text.prompts.settings import ChatSettings

DEMO_MODEL = "demo"
"""As the name of a pretrained model, it has the run train a tiny one on generated text."""

# The sizes of the vocabularies of a character model, which also has tokens for bytes.
_OF_CHARACTERS = (400, 400)
_TREATMENT_OF_INPUT = ("tag", "keep_case", "rare_words")
_FOR_ONE_DIRECTION = (
    "its `prefix`, `prompt` or fixed `examples` are for one direction, so it cannot be reversed."
)
_METHODS = {"mbr": "minimum Bayes risk", "rescore": "rescoring"}


def build_node(
    recipe: Recipe, name: str, section: SystemSection, origins: Sequence[SystemNode], is_reverse: bool
) -> SystemNode:
    """`origins` are the nodes of the systems that the section names. It raises ProblemError."""
    parents = () if section.distil_from else tuple(origins)
    # Unless the recipe says otherwise, a system treats its input as its first parent does.
    unsaid = {"patience", *_TREATMENT_OF_INPUT} - section.decoding.model_fields_set if parents else ()
    limits = [each.only_sets for each in parents if each.only_sets is not None]
    node = SystemNode(
        name=name,
        section=section,
        pair=recipe.languages.reversed() if is_reverse or section.reversed else recipe.languages,
        is_reverse=is_reverse,
        parents=parents,
        teacher=origins[0] if section.distil_from else None,
        decoding=section.decoding.model_copy(update={k: getattr(parents[0].decoding, k) for k in unsaid}),
        harden=parents[0].harden if parents else None,
        stages=parents[0].stages if parents else (),
        dictionary=parents[0].dictionary if parents else None,
        only_sets=frozenset.intersection(*limits) if limits else None,
        engine=next((each.engine for each in parents if each.models), ""),
        models=tuple(model for each in parents for model in each.models),
    )
    try:
        node = _KINDS.get(section.kind, _registered)(node, recipe)
    except JhuRobustError as error:
        raise ProblemError(Problem((*node.key, section.kind), str(error))) from error
    if next(each for each in node.lineage if not each.section.based_on).combination:
        for key in ("terms", "dictionary"):
            if key in section.model_fields_set and not getattr(section, key):
                advice = f"a combination uses that of its members. Write `{key}: false` in each of them."
                raise ProblemError(Problem((*node.key, key), advice))
    try:
        dictionary_versions(section.dictionary.name if section.dictionary else None, node.pair)
    except InputError as error:
        raise ProblemError(Problem((*node.key, "dictionary"), str(error))) from error
    stated = {"harden", "stages", "dictionary"} & section.model_fields_set
    return replace(node, **{key: getattr(section, key) for key in stated})


def _trained(node: SystemNode, recipe: Recipe) -> SystemNode:
    """A model that is trained from the start, as a student is too."""
    section, text = node.section, node.section.text
    learned_from = set(text.learn_from or section.train)
    identity: object = text.model_dump(exclude={"learn_from"}), sorted(learned_from), section.stages
    # A student learns subwords from its teacher's translations of its own corpora.
    if node.teacher and (translated := sorted(learned_from & set(section.train))):
        identity = identity, section.distil_from, translated
    sizes = _OF_CHARACTERS if text.subwords == "characters" else (text.size, text.of_target.size)
    origin = f"a student of {section.distil_from}, trained" if node.teacher else "trained"
    return replace(
        node,
        in_words=_training_in_words(origin, section),
        abilities=abilities_of_models(recipe.engine, 1),
        engine=recipe.engine,
        models=(section.model,),
        vocabulary=Vocabulary(text, identity, sizes),
    )


def _continued(node: SystemNode, recipe: Recipe) -> SystemNode:
    """A training that starts from another system's weights, which may be those of a pretrained model."""
    words = _training_in_words(f"{node.section.continue_from}, continued", node.section)
    if not (model := node.parents[0].pretrained):
        return _of_the_parents_models(node, words)
    return replace(_of_a_pretrained_model(node, model, words), engine=PretrainedEngine.name)


def _ensemble(node: SystemNode, recipe: Recipe) -> SystemNode:
    return _of_the_parents_models(node, f"ensemble of {', '.join(node.section.ensemble)}")


def _combined(node: SystemNode, recipe: Recipe) -> SystemNode:
    """A choice among the translations of systems of any kind."""
    section, stated = node.section, node.section.model_fields_set
    # Rescoring has given the better translations, so it is the default wherever it is possible.
    can_rescore = len(node.parents) > 1 and all(map(gives_probabilities, node.parents))
    usual = "rescore" if can_rescore and "metric" not in stated and not section.sample else "mbr"
    method = section.method if "method" in stated else usual
    by = "" if section.metric == "chrf" else f" by {metric_info(section.metric)['label']}"
    pool = "samples of " * bool(section.sample) + ", ".join(section.combine)
    return replace(
        node,
        in_words=f"{_METHODS[method]}{by} over {pool}",
        abilities=Combination.abilities,
        **_over_members(node),
        combination=part(section, CombinationSettings).model_copy(update={"method": method}),
    )


def _based(node: SystemNode, recipe: Recipe) -> SystemNode:
    """Another system of the recipe, with a decoding or a hardening of its own."""
    (parent,), own = node.parents, node.section.decoding
    return replace(
        node,
        in_words=parent.name,
        abilities=parent.abilities,
        pretrained=parent.pretrained,
        decoding=parent.decoding.model_copy(update={key: getattr(own, key) for key in own.model_fields_set}),
    )


def _stored(node: SystemNode, recipe: Recipe) -> SystemNode:
    """A system that was made before. It keeps its settings, but for those that the recipe states."""
    folder = node.section.folder
    assert folder
    _refuse_reversing(node, "a stored system")
    if is_from_outside(folder):
        raise InputError(f"{folder} is a model of Transformers. Name it as `pretrained`.")
    system = System(folder)
    described, translator = system.description, system.translator
    if system.pair != node.pair:
        raise InputError(f"{folder} translates {system.pair}, not {node.pair}.")
    if described.combination:
        raise InputError(
            f"{folder} is a combination. Make each of its `members` a system, and `combine` those."
        )
    made_with = dict(described.decoding) | {key: getattr(described, key) for key in _TREATMENT_OF_INPUT}
    stated = node.section.decoding.model_dump(exclude_unset=True)
    sets = frozenset(each.name for each in folder.glob(f"{SETS}/*"))
    return replace(
        node,
        in_words=f"the stored system {system.name}",
        abilities=translator.abilities,
        runs_commands=has_a_command(translator),
        only_sets=None if translator.translates_any_text else sets,
        decoding=DecodingSection.model_validate(made_with | stated),
        harden=described.harden,
        stages=described.stages,
        engine=described.engine,
        models=described.models,
        vocabulary=None if described.kind else _stored_vocabulary(TextPipeline(folder / TEXT)),
        pretrained=translator.options if described.kind == "pretrained" else None,
    )


def _outputs(node: SystemNode, recipe: Recipe) -> SystemNode:
    """Files of translations that were made elsewhere."""
    _refuse_reversing(node, "a system of the kind 'outputs'")
    given = frozenset(node.section.outputs)
    submissions = {name for name, submission in recipe.submissions.items() if submission.corpus in given}
    return replace(node, in_words="translations made elsewhere", only_sets=given | submissions)


def _pretrained(node: SystemNode, recipe: Recipe) -> SystemNode:
    """A model from Hugging Face or from a folder, or the demo's stand-in for one."""
    model = cast(Pretrained.Options, node.section.options())
    if model.name != DEMO_MODEL:
        model = Pretrained.pinned(model)
    if node.is_reverse and not node.section.reversed:
        if model.prefix or model.is_for_one_direction:
            raise InputError(_FOR_ONE_DIRECTION)
        model = model.model_copy(update={"source_code": model.target_code, "target_code": model.source_code})
    _require_usable(model, node.pair)
    words = f"the pretrained model {model.folder.name if model.folder else model.name}"
    if model.name == DEMO_MODEL:
        words = "a tiny stand-in for a pretrained model, trained on generated text"
    return _of_a_pretrained_model(node, model, words)


def _of_a_pretrained_model(node: SystemNode, model: Pretrained.Options, words: str) -> SystemNode:
    decoding = node.decoding
    if not is_a_chat_model(model_config(model)):
        model.refuse_chat_settings()
    elif "beam" not in node.section.decoding.model_fields_set:
        decoding = decoding.model_copy(update={"beam": CHAT_BEAM})
    return replace(node, in_words=words, abilities=ABILITIES, pretrained=model, decoding=decoding)


def _registered(node: SystemNode, recipe: Recipe) -> SystemNode:
    """A translator from the registry, such as a command."""
    section, translator = node.section, TRANSLATORS[node.section.kind]
    if not translator.can_be_reversed:
        _refuse_reversing(node, f"a system of the kind '{section.kind}'")
    options = section.options()
    if (
        node.is_reverse
        and not section.reversed
        and isinstance(options, ChatSettings)
        and options.is_for_one_direction
    ):
        raise InputError(_FOR_ONE_DIRECTION)
    translator.tools(translator.pinned(options))  # fails if a program or a library is missing
    words = section.kind + (f" over {', '.join(section.origins)}" if section.origins else "")
    return replace(
        node,
        in_words=f"the served model {options.model}" if isinstance(options, Server.Options) else words,
        abilities=translator.abilities,
        runs_commands=translator.runs_commands,
        **_over_members(node),
    )


_KINDS: dict[str, Callable[[SystemNode, Recipe], SystemNode]] = {
    "train": _trained,
    "distil_from": _trained,
    "continue_from": _continued,
    "ensemble": _ensemble,
    "combine": _combined,
    "based_on": _based,
    "folder": _stored,
    "outputs": _outputs,
    "pretrained": _pretrained,
}


def gives_probabilities(node: SystemNode) -> bool:
    return bool(node.abilities & {"score", "rescore"})


def model_config(model: Pretrained.Options) -> dict[str, Any]:
    """Reads Transformers' configuration of a model. The demo's model has none until it is made."""
    if model.name == DEMO_MODEL:
        return {}
    return hub.read_config(model.folder or hub.config_folder(model.name, model.revision))


def _over_members(node: SystemNode) -> dict[str, Any]:
    """Each member has its own hardening, added stages and dictionary. Bare members make a bare system."""
    is_bare = node.parents and all(each.harden is False for each in node.parents)
    return {"harden": False if is_bare else None, "stages": (), "dictionary": None}


def _of_the_parents_models(node: SystemNode, words: str) -> SystemNode:
    for parent in (each for each in node.parents if not each.vocabulary):
        advice = "which has no weights of its own"
        if parent.combination:
            advice = "which is a combination. Name its members instead"
        elif parent.pretrained:
            advice = "which is a pretrained model. Use `combine` for pretrained models"
        elif parent.section.based_on:
            advice = f"which is `based_on` another system. Name '{parent.section.based_on}' instead"
        raise InputError(f"cannot be built on '{parent.name}', {advice}.")
    return replace(
        node,
        in_words=words,
        abilities=abilities_of_models(node.engine, len(node.models)),
        vocabulary=node.parents[0].vocabulary,
    )


def _training_in_words(origin: str, section: SystemSection) -> str:
    words = f"{origin} on {', '.join(dict.fromkeys(section.train))}"
    if section.mix:
        words += " and general text"
    words += with_noise(section.training.noise)
    if section.training.fresh_noise:
        words += " with fresh noise"
    if section.average > 1:
        words += f"; mean of {section.average} checkpoints"
    return words


def _stored_vocabulary(text: TextPipeline) -> Vocabulary:
    source, target = (len(list(stored_lines(side.vocabulary_file))) for side in (text.source, text.target))
    return Vocabulary(text.stages, text.checksums(), (source, target))


def _refuse_reversing(node: SystemNode, what: str) -> None:
    if node.is_reverse and not node.section.reversed:
        raise InputError(f"{what} cannot be reversed.")


def _require_usable(model: Pretrained.Options, pair: Pair) -> None:
    Pretrained.library_versions()
    name = model.name or str(model.folder)
    if name == DEMO_MODEL:
        generate(pair, "plain", "train", 1)
        return
    if model.folder:
        hub.require_usable(model.folder, name, model.allow_pickle)
    if not (model.source_code or model.target_code):
        require_direction(model.folder or hub.config_folder(name, model.revision), name, pair)
