"""What a prompt calls a language."""

from functools import cache

from jhu_robust.corpus.declared_languages import variety_of


@cache
def language_name(language: str) -> str:
    """T5 knows only bare names, so both `pt` and `pt_BR` are `Portuguese`."""
    from langcodes import Language

    variety = variety_of(language)
    return Language.get(variety.language if variety else language).language_name()


@cache
def variety_name(language: str) -> str:
    """Such as `Portuguese (Brazil)`, `Serbian (Latin)` or, for `zh_TW`, `Chinese (Traditional, Taiwan)`."""
    from langcodes import Language

    if not (variety := variety_of(language)):
        return language_name(language)
    bare = Language.get(variety.code.partition("_")[0])
    has_several_scripts = not bare.assume_script().script
    script = variety.likely_script if has_several_scripts else variety.script
    return Language.make(
        language=bare.language, script=script.title() or None, territory=variety.region.upper() or None
    ).display_name()
