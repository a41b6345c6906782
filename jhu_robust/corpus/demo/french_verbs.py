"""French conjugation."""

from functools import cache
from typing import NamedTuple

from jhu_robust.corpus.demo.table import rows

TAKE_ETRE = ("aller", "venir", "arriver")
IMPERFECT_OF_ETRE = ("étais", "étais", "était", "étions", "étiez", "étaient")

# Infinitive | present | past participle | future stem
_IRREGULAR = """
être | suis es est sommes êtes sont | été | ser
avoir | ai as a avons avez ont | eu | aur
aller | vais vas va allons allez vont | allé | ir
pouvoir | peux peux peut pouvons pouvez peuvent | pu | pourr
devoir | dois dois doit devons devez doivent | dû | devr
vouloir | veux veux veut voulons voulez veulent | voulu | voudr
venir | viens viens vient venons venez viennent | venu | viendr
acheter | achète achètes achète achetons achetez achètent | acheté | achèter
appeler | appelle appelles appelle appelons appelez appellent | appelé | appeller
envoyer | envoie envoies envoie envoyons envoyez envoient | envoyé | enverr
lire | lis lis lit lisons lisez lisent | lu | lir
voir | vois vois voit voyons voyez voient | vu | verr
boire | bois bois boit buvons buvez boivent | bu | boir
écrire | écris écris écrit écrivons écrivez écrivent | écrit | écrir
traduire | traduis traduis traduit traduisons traduisez traduisent | traduit | traduir
attendre | attends attends attend attendons attendez attendent | attendu | attendr
vendre | vends vends vend vendons vendez vendent | vendu | vendr
perdre | perds perds perd perdons perdez perdent | perdu | perdr
dormir | dors dors dort dormons dormez dorment | dormi | dormir
courir | cours cours court courons courez courent | couru | courr
ouvrir | ouvre ouvres ouvre ouvrons ouvrez ouvrent | ouvert | ouvrir
choisir | choisis choisis choisit choisissons choisissez choisissent | choisi | choisir
"""
_IRREGULAR_FORMS = {infinitive: forms for infinitive, *forms in rows(_IRREGULAR)}


class Conjugation(NamedTuple):
    present: list[str]
    participle: str
    future: list[str]


@cache
def conjugate(infinitive: str) -> Conjugation:
    if infinitive in _IRREGULAR_FORMS:
        forms, participle, future_stem = _IRREGULAR_FORMS[infinitive]
        present = forms.split()
    else:
        stem, future_stem = infinitive.removesuffix("er"), infinitive
        endings = ("e", "es", "e", "eons" if stem.endswith("g") else "ons", "ez", "ent")
        present, participle = [stem + ending for ending in endings], stem + "é"
    future = [future_stem + ending for ending in ("ai", "as", "a", "ons", "ez", "ont")]
    return Conjugation(present, participle, future)
