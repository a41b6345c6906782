"""The page of the public Python names. Only these are promised to users; all else is internal."""

from typing import Any

from docs.generate.source import package

_OPENING = """\
# Python API

`make docs` writes this page from the docstrings. [Python](../python.md) has examples. Whatever is not on this
page is internal, and may change. These names can also be imported from `jhu_robust` itself: {common}.
"""

# By the module to import them from. The commonest come first.
_PUBLIC = {
    "recipe": "load_recipe Recipe Run load_site",
    "system": "System Translation Explanation wrap_model export_model Translator Preparation Loss "
    "Stage Change Piece Line",
    "metrics": "score_systems ScoringSettings Score MetricScore Metric MetricSetup",
    "evaluation": "compare_files compare_outputs ScoredText Comparison",
    "evaluation.card": "robustness_card CardComparison",
    "submission": "source_segments write_submission check_submission Summary",
    "report": "read_results Results render_comparison",
    "tools": "compare_runs RunComparison filter_bitext FilterResult diagnose Finding",
    "filtering": "SelectionSettings PassSettings EncoderSettings PairScorer PairScorerSetup PairScore",
    "corpus": "read_pairs read_lines",
    "corpus.demo": "generate",
    "text.noise": "add_noise NoiseSettings read_word_list",
    "languages": "Pair",
    "errors": "JhuRobustError InputError RecipeError EngineError",
}
# These classes have internal members too. Any other shows its fields, and no methods.
_PUBLIC_MEMBERS = {
    "Recipe": "name scale variant warnings",
    "Run": "folder notices dry_run execute",
    "System": "translate nbest explain score pieces load close ensure_installed checksums versions",
    "Translator": "candidates Options preparation limit length tokens losses abilities member_names "
    "word_costs pinned tools can_be_reversed runs_commands load close",
    "Stage": "change changes training_pairs",
    "Piece": "text line with_text",
    "Line": "text document place",
    "Preparation": "protect_spans normalize_case",
    "Score": "bleu bleu_ci bleu_p signature chrf chrf_ci chrf_p chrf_signature segments metrics to_json",
    "Metric": "setup statistics score label decimals signature higher_is_better needs_sources "
    "needs_references uses_a_model prepare tools",
    "MetricSetup": "references extra_references sources settings threads",
    "PairScorer": "setup score needs_systems usual_threshold tools",
    "PairScorerSetup": "pair systems threads",
    "Pair": "source target parse reversed",
}
# Users are given these and never make one, so their constructors are internal.
_MADE_BY_US = ("FilterResult", "Score", "Summary", "MetricSetup", "PairScorerSetup")


def public_objects() -> dict[str, list[Any]]:
    """By the module to import them from."""

    def find(module: str, name: str) -> Any:
        member = package()[module][name]
        return member.final_target if member.is_alias else member

    return {
        f"jhu_robust.{module}": [find(module, name) for name in names.split()]
        for module, names in _PUBLIC.items()
    }


def public_members(owner: Any) -> list[Any]:
    if owner.name in _PUBLIC_MEMBERS:
        return [owner.members[name] for name in _PUBLIC_MEMBERS[owner.name].split()]
    members = owner.members.values() if owner.is_class else ()
    return [each for each in members if not (each.is_alias or each.name.startswith("_")) and _is_field(each)]


def public_function(item: Any) -> Any:
    """The function whose parameters a user gives when calling the item, or None if there is none."""
    if item.is_class:
        return None if item.name in _MADE_BY_US else item.members.get("__init__")
    return item if item.is_function else None


def page() -> str:
    parts = [_OPENING.format(common=", ".join(f"`{name}`" for name in package().exports))]
    for module, objects in public_objects().items():
        parts.append(f"## `{module}`\n")
        for each in objects:
            parts += [f"### `{each.name}`\n", f"```text\n{_declaration(each)}\n```\n"]
            parts += [f"{each.docstring.value}\n"] if each.docstring else []
            members = public_members(each)
            if lines := [f"- `{_declaration(one)}` {_one_paragraph(one)}".rstrip() for one in members]:
                parts.append("\n".join([*lines, ""]))
    return "\n".join(parts)


def _is_field(member: Any) -> bool:
    return bool(member.is_attribute and member.annotation and "property" not in member.labels)


def _declaration(item: Any) -> str:
    if item.is_attribute:
        return f"{item.name}: {item.annotation}" if item.annotation else str(item.name)
    function = public_function(item)
    if not function:
        return f"class {item.name}"
    parameters, has_star = [], False
    for each in (each for each in function.parameters if each.name not in ("self", "cls")):
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(each.kind.value, "")
        if each.kind.value == "keyword-only" and not has_star:
            parameters.append("*")
        has_star |= each.kind.value in ("keyword-only", "variadic positional")
        default = f" = {each.default}" if each.default and not stars else ""
        parameters.append(f"{stars}{each.name}: {each.annotation}{default}")
    result = f" -> {item.returns}" if item.is_function else ""
    text = f"{item.name}({', '.join(parameters)}){result}"
    if len(text) > 100 and item.parent.is_module:
        return "\n    ".join([f"{item.name}(", *(f"{each}," for each in parameters)]) + f"\n){result}"
    return text


def _one_paragraph(member: Any) -> str:
    return " ".join(member.docstring.value.split()) if member.docstring else ""
