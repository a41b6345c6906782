"""Verbs, with what they select, the more frequent first."""

from typing import NamedTuple

from jhu_robust.corpus.demo.table import rows, words

# English [past [gerund]] | French | German | [particle] Japanese | traits | objects | places
# The first trait limits the tenses: an event is never progressive, an accident is past, a state is present.
# A place is optional, unless the verb has a `goal` or is `located`.
_VERBS = """
buy bought | acheter | kaufen | を 買う | event | goods food dish drink publication | shop
eat ate | manger | essen | を 食べる | activity companion | food meal dish | eatery outdoors
go went | aller | gehen | 行く | event goal companion | | building shop eatery outdoors
read read | lire | lesen | を 読む | activity | publication writing | room outdoors building
see saw | voir | sehen | を 見かける | accident | person animal | building shop outdoors
drink drank | boire | trinken | を 飲む | activity companion | drink | eatery room
like | aimer | mögen | が 好きだ | state known | person animal publication clothes show music |
work | travailler | arbeiten | 働く | activity companion | | building shop eatery city
look_for | chercher | suchen | を 探す | activity | person animal belonging gadget | building room
send sent | envoyer | schicken | を 送る | event recipient | writing publication |
have had | avoir | haben | を 持っている | state new | goods |
watch | regarder | an+sehen | を 見る | activity companion | show | room
write wrote | écrire | schreiben | を 書く | activity new | writing | room
find found | trouver | finden | を 見つける | accident | belonging animal gadget | outdoors room
wait_for | attendre | warten | を 待つ | activity | person | building eatery
come came | venir | kommen | 来る | event goal companion | | building eatery
help | aider | helfen | を 手伝う | activity | person | room
sell sold | vendre | verkaufen | を 売る | event | goods |
sleep slept | dormir | schlafen | 寝る | activity animal | | room outdoors
show | montrer | zeigen | を 見せる | event recipient | goods writing |
meet met | rencontrer | treffen | に 会う | event | person | building eatery city
play | jouer | spielen | 遊ぶ | activity animal companion | | outdoors room
lose lost | perdre | verlieren | を なくす | accident known | belonging | building outdoors
make made | préparer | zu+bereiten | を 作る | activity companion new | meal | room
call | appeler | an+rufen | に 電話する | event | person |
live | habiter | wohnen | 住んでいる | state located companion | | city
open | ouvrir | öffnen | を 開ける | event known | opening |
repair | réparer | reparieren | を 修理する | activity known | gadget vehicle furniture |
listen_to | écouter | hören | を 聞く | activity companion | music | room
arrive | arriver | an+kommen | 着く | event located | | building city
wash | laver | waschen | を 洗う | activity known | clothes vehicle |
order | commander | bestellen | を 注文する | event new | meal drink | eatery
invite | inviter | ein+laden | を 招待する | event | person |
use | utiliser | benutzen | を 使う | activity | gadget | building
lend lent | prêter | leihen | を 貸す | event recipient | gadget vehicle publication |
close | fermer | schließen | を 閉める | event known | opening |
run ran running | courir | laufen | 走る | activity animal companion | | outdoors
choose chose | choisir | aus+wählen | を 選ぶ | event | goods music |
sing sang | chanter | singen | 歌う | activity companion | | outdoors room
carry carried | porter | tragen | を 運ぶ | activity | furniture |
move | déménager | um+ziehen | 引っ越す | event goal companion | | city
dance | danser | tanzen | 踊る | activity companion | | outdoors room
steal stole | voler | stehlen | を 盗む | accident | belonging vehicle gadget |
draw drew | dessiner | zeichnen | を 描く | activity new | animal vehicle | outdoors
translate | traduire | übersetzen | を 翻訳する | activity | writing |
thank | remercier | danken | に 感謝する | accident | person |
swim swam swimming | nager | schwimmen | 泳ぐ | activity companion | | waters
be | être | sein | いる | copula | |
"""

_GOODS = "clothes gadget vehicle furniture belonging"


class Verb(NamedTuple):
    en: str
    en_third: str
    en_past: str
    en_gerund: str
    en_preposition: str
    fr: str
    de: str
    ja: str
    ja_particle: str
    traits: tuple[str, ...]
    objects: tuple[str, ...]
    places: tuple[str, ...]


def _english_forms(cell: str) -> tuple[str, str, str, str, str]:
    lemma, *irregular = words(cell)
    base, _, preposition = lemma.partition(" ")
    third = {"have": "has", "go": "goes", "carry": "carries"}.get(base)
    third = third or base + ("es" if base.endswith(("ch", "sh")) else "s")
    stem = base if base.endswith("ee") else base.removesuffix("e")
    past = irregular[0] if irregular else stem + "ed"
    return base, third, past, irregular[1] if irregular[1:] else stem + "ing", preposition


def _parse(cells: list[str]) -> Verb:
    en, fr, de, ja, traits, objects, places = cells
    particle, _, ja = ja.rpartition(" ")
    kinds = tuple(objects.replace("goods", _GOODS).split())
    return Verb(
        *_english_forms(en), fr, de, ja, particle, tuple(traits.split()), kinds, tuple(places.split())
    )


VERBS = {words(cells[0])[0]: _parse(cells) for cells in rows(_VERBS)}
