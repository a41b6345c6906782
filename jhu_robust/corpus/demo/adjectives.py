"""Adjectives, with the kinds of noun that they describe, the more frequent first."""

from typing import NamedTuple

from jhu_robust.corpus.demo.table import rows

# English | French masculine [feminine] | German | Japanese before a noun | kinds
# A French adjective marked < stands before its noun. A `mood` is only ever said of someone, after "be".
_ADJECTIVES = """
new | <nouveau nouvelle | neu | 新しい | clothes gadget vehicle furniture belonging publication show music
small | <petit | klein | 小さい | animal food gadget vehicle furniture belonging opening
old | <vieux vieille | alt | 古い | clothes gadget vehicle furniture belonging publication show music
young | <jeune | jung | 若い | person
good | <bon bonne | gut | 良い | publication show music
big | <grand | groß | 大きい | meal vehicle furniture belonging opening
tired | fatigué | müde | 疲れている | mood
red | rouge | rot | 赤い | clothes vehicle belonging opening
beautiful | <beau belle | schön | 美しい | animal clothes vehicle furniture music
delicious | délicieux délicieuse | lecker | おいしい | food meal dish drink
kind | gentil gentille | nett | 親切な | person kin
black | noir | schwarz | 黒い | animal clothes gadget vehicle belonging
sick | malade | krank | 病気の | mood
interesting | intéressant | interessant | 興味深い | publication writing show
white | blanc blanche | weiß | 白い | animal clothes vehicle furniture opening
expensive | cher chère | teuer | 高価な | dish clothes gadget vehicle furniture belonging
busy | occupé | beschäftigt | 忙しい | mood
famous | célèbre | berühmt | 有名な | person show music
long | <long longue | lang | 長い | writing show
cold | froid | kalt | 冷たい | drink
blue | bleu | blau | 青い | clothes vehicle belonging
intelligent | intelligent | klug | 賢い | person kin animal
heavy | lourd | schwer | 重い | furniture gadget opening
fresh | frais fraîche | frisch | 新鮮な | food
angry | fâché | wütend | 怒っている | mood
strange | étrange | seltsam | 奇妙な | person writing show music
cute | mignon mignonne | süß | かわいい | animal
dirty | sale | schmutzig | 汚い | clothes vehicle furniture
green | vert | grün | 緑色の | clothes vehicle belonging
boring | ennuyeux ennuyeuse | langweilig | 退屈な | publication show
important | important | wichtig | 重要な | writing
nervous | nerveux nerveuse | nervös | 緊張している | mood
polite | poli | höflich | 礼儀正しい | person
"""

# The adjective that is replaced, then the columns above.
_SLANG = """
good | awesome | mortel mortelle | geil | 最高の
tired | knackered | crevé | platt | へとへとな
strange | weird | bizarre | schräg | 変な
boring | lame | nul nulle | öde | つまんない
angry | mad | furieux furieuse | sauer | キレている
delicious | yummy | délicieux délicieuse | lecker | うまい
"""

COLOURS = ("red", "black", "white", "blue", "green")


class Adjective(NamedTuple):
    en: str
    fr_masculine: str
    fr_feminine: str
    fr_precedes: bool
    de: str
    ja: str
    kinds: tuple[str, ...]


def _parse(cells: list[str], kinds: tuple[str, ...]) -> Adjective:
    en, fr, de, ja = cells
    masculine, _, feminine = fr.removeprefix("<").partition(" ")
    feminine = feminine or masculine.removesuffix("e") + "e"
    return Adjective(en, masculine, feminine, fr.startswith("<"), de, ja, kinds)


ADJECTIVES = {cells[0]: _parse(cells, tuple(kinds.split())) for *cells, kinds in rows(_ADJECTIVES)}
CASUAL_ADJECTIVES = ADJECTIVES | {
    word: _parse(cells, ADJECTIVES[word].kinds) for word, *cells in rows(_SLANG)
}
