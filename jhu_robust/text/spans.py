"""The grammar of spans: what must pass through a translation untouched."""

from functools import cache
from typing import NamedTuple

import regex

from jhu_robust.text.graphemes import GRAPHEME
from jhu_robust.text.markers import MARKS, PLACEHOLDER, TERM_MARKERS

# Scripts without spaces go on straight after an address, so they end one.
LETTER = r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー\ufe0f\u20e3])[\p{L}\p{M}0-9])"
_IN_URL = rf"""
    (?: {LETTER} | [-._~:/?\#@!$&*+,;=%|'] | \((?:{LETTER}|[-._%,']){{0,80}}+\) | \[\w{{0,20}}+\] )
"""
_PATH = rf"{_IN_URL}* (?<![.,;:!?'*])"
_HOST = r"(?:[A-Za-z0-9-]{1,63}+\.){1,8}"
# Without a path, only a well-known ending tells an address from two words and a forgotten space.
_DOMAINS = "com|org|net|edu|gov|info|io|tv|fr|jp|uk|ch"
_ADDRESS = rf"""
    (?: (?i:https?|ftp):// | (?<![A-Za-z0-9.-]) (?i:www)\. ) {_IN_URL} {_PATH}
  | (?<!{LETTER}|[._%+-]) (?:[OoDd]')?@?(?:{LETTER}|[._%+-]){{1,64}}+ @ {_HOST} [A-Za-z]{{2,24}}+
  | (?<!{LETTER}|[.@-]) {_HOST}
    (?: (?:{_DOMAINS}|[a-z]{{2}}) (?::[0-9]{{2,5}})? (?:/|\?(?=\w++=)) {_PATH}
      | (?:{_DOMAINS}) (?!{LETTER}|[-']) )
"""
_NAME = rf"""
    (?<!{LETTER}|[@_]) [@＠] (?:{LETTER}|_){{2,}}+ (?:[.-](?:{LETTER}|_)++)*+
  | (?<!{LETTER}|/) /?[urUR]/ [A-Za-z0-9_] [A-Za-z0-9_-]++ (?:/{_PATH})?
"""
_EMOJI = (
    r"(?![©®™](?!\ufe0f)) (?=\p{Extended_Pictographic}|\p{Regional_Indicator}|[0-9\#*]\ufe0f?\u20e3)"
    + GRAPHEME
)
_EMOTICON = rf"""
    (?<![0-9:;=]) >?[:;=]['’]?[-^]? (?:\)++|\(++) (?!{LETTER})
  | (?<![^\s.,!?…。！？])
    (?: [:;=]['’]?-?(?:D++|[PpOoSs3/\\|*$]) | [xX](?:D++|d|'?\)) | </?3++ | \\o/ | T[_.]T | [oO0]_[oO0] )
    (?![^\s.,!?…。！？)])
  | (?<![-^_]) (?: \^[-_.o]?+_*+\^++['";]? | -_++-['";]? | >[_.]< | ;_; | ಠ_+ಠ | \((?:;\ ?;|T[oOдД]T)\) )
  | ¯\\{{0,3}}+_?\(ツ\)_?/¯
"""
_FACE_PART = r"[ω∀ДдΦ▽∇◇□△ﾟ゜°´｀`＾^･_＿≧≦◕‿๑•ᴗ╯ツʖε＞＜；☆＊ಠ益皿艸꒳˘˙ᵕ◡]"
_IN_FACE = r"""
    (?: [ツシノつっへロ益皿艸人ーﾉ・]
      | (?![A-Za-z0-9]{2}|\p{Latin}{2}) [^()（）\p{Han}\p{Hiragana}\p{Katakana}] )
"""
_KAOMOJI = rf"""
    (?:[ヽヾ\\＼٩╰Σ⊂]|(?<!{LETTER})m(?=\(_))?
    [(（] (?={_IN_FACE}{{0,15}}{_FACE_PART}) (?![\s0-9A-Za-z°.,-]*+[)）]) {_IN_FACE}{{2,16}}+ [)）]
    (?:[ﾉ/／۶ゞ⊃]|ノ(?!\p{{Katakana}})|╯(?:︵\s?┻━+┻)?|(?<=_\))m(?!{LETTER}))?
"""
# Corpora join a comment's lines with two spaces, so a marker can follow those, or the end of a sentence.
_QUOTE_MARKER = r"""
    (?<=^\s?|\s\s|[.!?]\s) (?: (?:(?:>|&gt;|＞)\x20?)* (?:>|&gt;|＞) | (?:\#{1,6}|\*)(?=\s) )
"""

_FURTHER_DOMAINS = "nl|pt|pl|cz|sk|hu|ro|gr|dk|fi|ru|ua|tr|cn|kr|tw|hk|nz|br|mx|cc|gg|fm|ly|biz|xyz|рф|укр"
# `fini.de` is more likely two words and a forgotten space, so these endings need a longer name before them.
_DOMAINS_THAT_ARE_WORDS = (
    "de|at|be|it|es|se|ie|eu|au|ca|ar|co|ai|app|dev|wiki|online|shop|store|cloud|me|us|no"
)
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー・々]"
_UNSPACED_NAME = r"(?=[^\p{Hiragana}]) [\p{Han}\p{Katakana}\p{Thai}ー・々]++"
# Japanese goes on straight after a link, mostly with a particle in hiragana. So such letters belong to the
# link only at the start of one of its parts, and hiragana only if the link stands between spaces.
_UNSPACED_PART = rf"""
    (?<=[/=\#_:+(-]) (?: (?<=(?:^|\s)[!-~]{{8,200}}) {_UNSPACED}++ (?=[/?\#_)]|[.,]?\s|[.,]$)
                       | {_UNSPACED_NAME} )
"""
_WIDE_PATH = (
    rf"(?: {_IN_URL} | ’(?!s\b)(?={LETTER}) | {_UNSPACED_PART} | \({_UNSPACED}{{1,40}}+\) )* (?<![.,;:!?'*])"
)
_FURTHER_ADDRESS = rf"""
    (?: (?i:https?|ftps?|sftp|file):// | (?<![A-Za-z0-9.-]) (?: (?i:www)\. | localhost(?=[:/]\w) ) )
    (?: {_UNSPACED}{{1,30}}+ \. (?: {_UNSPACED}{{1,10}}+ (?=/) )? | {_IN_URL} ) {_WIDE_PATH}
  | (?<!{LETTER}|[._%+-]) (?:{LETTER}|[._%+-]){{1,64}}+ @ (?: (?:{LETTER}|-){{1,63}}+ \. ){{1,8}} (?:рф|укр)
  | (?<!{LETTER}|[.@-]) (?: (?:{LETTER}|-){{1,63}}+ \. ){{1,8}}
    (?: (?:{_DOMAINS}|{_FURTHER_DOMAINS}|{_DOMAINS_THAT_ARE_WORDS}|[a-z]{{2}})
        (?::[0-9]{{2,5}})? (?:/|\?(?=\w++=)) {_WIDE_PATH}
      | (?: (?<={LETTER}{{2}}\.) (?:{_DOMAINS}|{_FURTHER_DOMAINS})
          | (?<=\.(?:co|com|org|ac|gov)\.) [a-z]{{2}}
          | (?<=[\p{{L}}0-9.-]{{5}}\.) (?:{_DOMAINS_THAT_ARE_WORDS}) )
        (?!{LETTER}|[-'’@]|\.\w) )
"""
_EXTENSIONS = (
    "pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|md|tex|csv|tsv|jsonl?|xml|ya?ml|toml|ini|cfg|conf|log|html?|css|"
    "jsx?|tsx?|py|rb|rs|java|cpp|hpp|php|sh|bat|sql|exe|dll|msi|apk|dmg|iso|bin|dat|bak|tmp|zip|rar|7z|tar|"
    "t?gz|bz2|xz|jpe?g|png|gif|svg|webp|bmp|tiff?|psd|mp[34]|m4a|wav|flac|ogg|avi|mkv|mov|webm|srt|epub|"
    "heic|ipynb|swift|kt|cs|lua|vue"
)
FILE_NAME = rf"""
    (?<!{LETTER}|[_.\\/~-]) (?:[A-Za-z]:\\|~?/|\.\.?/)?
    (?:(?:{LETTER}|[_-]){{1,80}}+ (?:\ ?\([0-9]{{1,3}}\)|\[[0-9]{{1,3}}\])? [.\\/]){{1,12}}
    (?<=\.) (?i:{_EXTENSIONS}) (?!{LETTER}|['’])
"""
_FOLDER = r"(?<![^\s(\"']) (?:~|/(?:bin|dev|etc|home|mnt|opt|tmp|usr|var|Users)) (?:/[\w.-]{0,80}\w){1,20}+"
_HASHTAG = rf"""
    (?<!{LETTER}|[&\#]) [\#＃] (?![0-9_]++(?!\p{{L}}))
    (?: (?:{LETTER}|_|-(?=[0-9]))++ (?:\+\+|\#)? | [\p{{L}}\p{{M}}\p{{N}}_・]{{1,40}}+ )
"""
_FORMAT_FIELD = r"""
    \{\{\{? [^{}]{1,80}+ \}\}\}? | \{% [^{}%]{1,80}+ %\} | [$%\#]? \{ [\w.:!,<>\[\]$+-]{0,60}+ \}
  | (?<![0-9]) % (?:[0-9]{1,2}\$|\(\w{1,40}+\))? [-+0\#]? [0-9]{0,2} (?:\.[0-9]{1,2})?
    (?:l{0,2}|z) [sdifuxc@] (?: (?=['’]s\b) | (?<=[df])(?=m?s\b) | (?![\w'’]) )
  | \{ \w{1,40}+ (?: \x20\w{1,40}+ | , (?: [^{}] | \{[^{}]{0,200}+\} ){1,400}+ ) \}
  | <% [^<>]{1,200} %> | \[\[ [^\[\]]{1,80}+ \]\] | (?<!\w) \\[nt] (?![a-z]) | &(?:nbsp|\#160);
  | (?<![\w:]) :[a-z][a-z_]{2,30}+: (?![\w:]) | (?<![\w$]) \$ [a-z][a-zA-Z_]{2,40}+ (?!\w)
  | (?<![0-9]) % (?: [A-Z_]{2,40}+ % | [0-9] (?!\w) )
  | (?<!\w) \$ [A-Z_][A-Z_]{2,40}+ (?!\w)
"""
_CODE = r"`` [^`]{1,200}+ `` | (?<![\w`]) ` [^`\s][^`]{0,200}+ (?<!\s) ` (?![\w`])"
_TAG = r"""
    </? [A-Za-z][\w:.-]{0,40}+ (?: \s++ [\w:-]{1,40}+ = (?:"[^"]{0,500}+"|'[^']{0,500}+'|[^\s<>]{1,500}+)
                                   (?: \s++ [\w:-]{1,40}+ (?!=) )*+ )*+ \s*+ /?>
  | <!-- [^<>]{0,500} --> | <(?:input|button|select|option|details|video) (?:\s++[a-z]{1,20}+)++ \s*+ /?>
  | </?[0-9]{1,2}/?> | \[ /? (?i:[bius]|url|img|quote|code|color|size|spoiler|list) (?:=[^\]]{1,500}+)? \]
"""
_LIST_MARKER = r"""
    (?<=^[\s>]{0,8}|\s\s)
    (?: (?: [-+–—•‣◦▪●■□◆→]\x20\[[\x20xX]\] | [-+–—•‣◦▪●■□◆→] | \[[\x20xX]\]
          | \(?(?:[0-9]{1,3}|[a-hA-H]|[ivx]{1,4})\) | (?:[0-9]{1,3}\.){1,4} | (?:[a-h]|i{2,3}|iv)\. ) (?=\s)
      | [①-⑳・■●](?![①-⑳・■●]) )
"""

_OUR_OWN = f"[{PLACEHOLDER}{TERM_MARKERS}{MARKS}]"
"""Text that imitates a placeholder or a term is a span, and so comes back as it was."""
SPAN = rf"""
      (?P<word> {_FURTHER_ADDRESS} | {_ADDRESS} | {_NAME} | {_OUR_OWN}
              | {FILE_NAME} | {_FOLDER} | {_HASHTAG} | {_FORMAT_FIELD} | {_CODE} )
    | {_TAG} | {_KAOMOJI} | {_EMOTICON} | {_EMOJI} | {_QUOTE_MARKER} | {_LIST_MARKER}
"""
# No span starts within such words, and passing over them is far quicker than trying every kind of span at
# each letter. The exceptions are `xD`, the list marker `iii.` and the file `notes (1).txt`.
_PLAIN_WORDS = r"""
    (?: (?![xX][Dd]|[a-hiv]{1,3}\.) [A-Za-zÀ-ÖØ-öø-ÿœ]{1,40}+ (?:['’-][A-Za-zÀ-ÖØ-öø-ÿœ]{1,40}+){0,3}+
        [.,!?]{0,3}+ (?:\x20(?!\()|\Z) )++
"""
# Every span holds one of these, and most lines none, which is far quicker to see.
_SIGN = regex.compile(
    r"[:;=@/\\^_<>(（＞＠#*%{\[＃)•‣・①-⑳\u20e3]|\.\w|[xX][Dd')]|[^\p{L}\p{N}\p{P}\p{Z}]"
    r"|(?:[-–—]|(?:\d|\b[a-hiv]+)\.)\s"
)

OUR_OWN_CHARACTER = regex.compile(_OUR_OWN)
CODE_IN_BACKTICKS = regex.compile(_CODE, regex.VERBOSE)
MARKER = regex.compile(rf"(?:(?:{_QUOTE_MARKER}|{_LIST_MARKER})\s*)+", regex.VERBOSE)
"""What marks a quotation, a heading or an item of a list."""
WORD = regex.compile(f"(?:[A-Za-z0-9]++|{LETTER})+")
"""In the scripts that have spaces between words. The first branch only saves time."""


class Found(NamedTuple):
    start: int
    end: int
    is_word: bool
    """An address or a name can be part of the sentence. The others only decorate it."""


def find_spans(line: str) -> list[Found]:
    if not _SIGN.search(line):
        return []
    found = _span_or_plain_words().finditer(line)
    return [Found(*match.span(), bool(match["word"])) for match in found if not match["plain"]]


def without_spans(line: str) -> str:
    """Gives the line with a space in place of each span."""
    edges = [0, *(edge for start, end, _ in find_spans(line) for edge in (start, end)), len(line)]
    return " ".join(line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


@cache
def _span_or_plain_words() -> regex.Pattern[str]:
    """Compiling takes a twentieth of a second, so it waits until a line needs it."""
    return regex.compile(rf"(?P<plain>{_PLAIN_WORDS})|{SPAN}", regex.VERBOSE)
