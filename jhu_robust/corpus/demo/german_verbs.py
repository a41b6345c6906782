"""German conjugation. A plus sign follows a separable prefix."""

from functools import cache
from typing import NamedTuple

from jhu_robust.corpus.demo.table import rows

TAKE_SEIN = ("gehen", "kommen", "an+kommen", "laufen", "schwimmen", "um+ziehen")
TAKE_DATIVE = ("helfen", "danken")
PREPOSITIONS = {"warten": "auf"}
# "Sich etwas ansehen" is how one watches a film.
REFLEXIVE = ("an+sehen",)
PRETERITE_OF_SEIN = ("war", "warst", "war", "waren", "wart", "waren")

# Infinitive | past participle | present singular, unless it is regular
_IRREGULAR = """
sein | gewesen | bin bist ist
haben | gehabt | habe hast hat
werden | geworden | werde wirst wird
können | gekonnt | kann kannst kann
müssen | gemusst | muss musst muss
wollen | gewollt | will willst will
mögen | gemocht | mag magst mag
essen | gegessen | esse isst isst
lesen | gelesen | lese liest liest
sehen | gesehen | sehe siehst sieht
helfen | geholfen | helfe hilfst hilft
schlafen | geschlafen | schlafe schläfst schläft
treffen | getroffen | treffe triffst trifft
waschen | gewaschen | wasche wäschst wäscht
laden | geladen | lade lädst lädt
laufen | gelaufen | laufe läufst läuft
tragen | getragen | trage trägst trägt
stehlen | gestohlen | stehle stiehlst stiehlt
gehen | gegangen |
trinken | getrunken |
schreiben | geschrieben |
finden | gefunden |
kommen | gekommen |
verlieren | verloren |
rufen | gerufen |
leihen | geliehen |
schließen | geschlossen |
singen | gesungen |
ziehen | gezogen |
schwimmen | geschwommen |
"""
_IRREGULAR_FORMS = {infinitive: forms for infinitive, *forms in rows(_IRREGULAR)}


class Conjugation(NamedTuple):
    prefix: str
    infinitive: str
    participle: str
    present: list[str]


@cache
def conjugate(entry: str) -> Conjugation:
    prefix, _, infinitive = entry.rpartition("+")
    stem = infinitive.removesuffix("en")
    linked = stem + "e" if stem.endswith(("t", "d", "ffn", "chn")) else stem
    second = linked + ("t" if linked.endswith(("s", "ß", "z")) else "st")
    # Only a verb that is stressed on its first syllable takes ge-.
    ge = "" if infinitive.startswith(("be", "ver", "über")) or infinitive.endswith("ieren") else "ge"
    participle, irregular = _IRREGULAR_FORMS.get(infinitive, (f"{ge}{linked}t", ""))
    singular = irregular.split() or [stem + "e", second, linked + "t"]
    plural = ["sind", "seid", "sind"] if infinitive == "sein" else [infinitive, linked + "t", infinitive]
    return Conjugation(prefix, prefix + infinitive, prefix + participle, singular + plural)
