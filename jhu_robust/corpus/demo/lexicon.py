"""Nouns, adjectives and verbs, the more frequent first. Adjectives and verbs select kinds of noun."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from jhu_robust.corpus.demo.meaning import Sentence
from jhu_robust.corpus.demo.table import rows, sections, words

ANIMATE = ("person", "kin", "animal")
MASS = ("dish", "drink")

# English [plural] | French [plural] gender | German [plural] gender | Japanese [counter]
# Places add their prepositions: English "at", French "at" and "to", German "at", German "to".
_NOUNS = """
[person]
friend | ami m | Freund Freunde m | 友人 人
teacher | professeur m | Lehrer Lehrer m | 先生 人
child children | enfant m | Kind Kinder n | 子供 人
woman women | femme f | Frau Frauen f | 女性 人
man men | homme m | Mann Männer m | 男性 人
student | étudiant m | Student Studenten m | 学生 人
doctor | médecin m | Arzt Ärzte m | 医者 人
neighbour | voisin m | Nachbar Nachbarn m | 隣人 人
actress actresses | actrice f | Schauspielerin Schauspielerinnen f | 女優 人
boy | garçon m | Junge Jungen m | 少年 人
policeman policemen | policier m | Polizist Polizisten m | 警察官 人
nurse | infirmière f | Krankenschwester Krankenschwestern f | 看護師 人
colleague | collègue m | Kollege Kollegen m | 同僚 人
engineer | ingénieur m | Ingenieur Ingenieure m | 技術者 人
waitress waitresses | serveuse f | Kellnerin Kellnerinnen f | ウェイトレス 人
lawyer | avocat m | Anwalt Anwälte m | 弁護士 人
tourist | touriste m | Tourist Touristen m | 観光客 人
[kin]
mother | mère f | Mutter f | 母
father | père m | Vater m | 父
sister | sœur f | Schwester f | 姉
brother | frère m | Bruder m | 兄
daughter | fille f | Tochter f | 娘
uncle | oncle m | Onkel m | 叔父
grandmother | grand-mère f | Großmutter f | 祖母
[animal]
dog | chien m | Hund Hunde m | 犬 匹
cat | chat m | Katze Katzen f | 猫 匹
rabbit | lapin m | Kaninchen Kaninchen n | ウサギ 匹
horse | cheval chevaux m | Pferd Pferde n | 馬 頭
duck | canard m | Ente Enten f | アヒル 羽
[food]
apple | pomme f | Apfel Äpfel m | りんご 個
cake | gâteau gâteaux m | Kuchen Kuchen m | ケーキ 個
egg | œuf m | Ei Eier n | 卵 個
orange | orange f | Orange Orangen f | オレンジ 個
banana | banane f | Banane Bananen f | バナナ 本
tomato tomatoes | tomate f | Tomate Tomaten f | トマト 個
[meal]
pizza | pizza f | Pizza Pizzen f | ピザ 枚
salad | salade f | Salat Salate m | サラダ 皿
sandwich sandwiches | sandwich m | Sandwich Sandwiches n | サンドイッチ 個
omelette | omelette f | Omelett Omeletts n | オムレツ 個
[dish]
bread | pain m | Brot n | パン
cheese | fromage m | Käse m | チーズ
meat | viande f | Fleisch n | 肉
chocolate | chocolat m | Schokolade f | チョコレート
[drink]
coffee | café m | Kaffee m | コーヒー
water | eau f | Wasser n | 水
tea | thé m | Tee m | お茶
beer | bière f | Bier n | ビール
wine | vin m | Wein m | ワイン
milk | lait m | Milch f | 牛乳
[publication]
book | livre m | Buch Bücher n | 本 冊
newspaper | journal journaux m | Zeitung Zeitungen f | 新聞 部
novel | roman m | Roman Romane m | 小説 冊
magazine | magazine m | Zeitschrift Zeitschriften f | 雑誌 冊
[writing]
letter | lettre f | Brief Briefe m | 手紙 通
message | message m | Nachricht Nachrichten f | メッセージ 件
article | article m | Artikel Artikel m | 記事 本
poem | poème m | Gedicht Gedichte n | 詩 編
[clothes]
shirt | chemise f | Hemd Hemden n | シャツ 枚
dress dresses | robe f | Kleid Kleider n | ドレス 着
coat | manteau manteaux m | Mantel Mäntel m | コート 着
scarf scarves | écharpe f | Schal Schals m | マフラー 本
skirt | jupe f | Rock Röcke m | スカート 枚
[gadget]
phone | téléphone m | Telefon Telefone n | 電話 台
computer | ordinateur m | Computer Computer m | コンピューター 台
printer | imprimante f | Drucker Drucker m | プリンター 台
radio | radio f | Radio Radios n | ラジオ 台
[vehicle]
car | voiture f | Auto Autos n | 車 台
bicycle | bicyclette f | Fahrrad Fahrräder n | 自転車 台
boat | bateau bateaux m | Boot Boote n | ボート 隻
[furniture]
table | table f | Tisch Tische m | テーブル 台
chair | chaise f | Stuhl Stühle m | 椅子 脚
bed | lit m | Bett Betten n | ベッド 台
wardrobe | armoire f | Schrank Schränke m | たんす 台
[belonging]
bag | sac m | Tasche Taschen f | かばん 個
umbrella | parapluie m | Regenschirm Regenschirme m | 傘 本
suitcase | valise f | Koffer Koffer m | スーツケース 個
hat | chapeau chapeaux m | Hut Hüte m | 帽子 個
wallet | portefeuille m | Brieftasche Brieftaschen f | 財布 個
[opening]
door | porte f | Tür Türen f | ドア 枚
window | fenêtre f | Fenster Fenster n | 窓 枚
box boxes | boîte f | Schachtel Schachteln f | 箱 個
[show]
film | film m | Film Filme m | 映画 本
video | vidéo f | Video Videos n | 動画 本
match matches | match m | Spiel Spiele n | 試合 つ
[music]
song | chanson f | Lied Lieder n | 歌 曲
album | album m | Album Alben n | アルバム 枚
[room]
kitchen | cuisine f | Küche f | 台所 | in dans in in
living_room | salon m | Wohnzimmer n | 居間 | in dans in in
bedroom | chambre f | Schlafzimmer n | 寝室 | in dans in in
[outdoors]
park | parc m | Park m | 公園 | in à in in
garden | jardin m | Garten m | 庭 | in dans in in
beach | plage f | Strand m | 浜辺 | on à an an
forest | forêt f | Wald m | 森 | in dans in in
[shop]
market | marché m | Markt m | 市場 | at à auf auf
supermarket | supermarché m | Supermarkt m | スーパー | at à in in
shop | magasin m | Laden m | 店 | in à in in
[eatery]
restaurant | restaurant m | Restaurant n | レストラン | at à in in
hotel | hôtel m | Hotel n | ホテル | at à in in
canteen | cantine f | Kantine f | 食堂 | in à in in
[building]
station | gare f | Bahnhof m | 駅 | at à an zu
library | bibliothèque f | Bibliothek f | 図書館 | at à in in
office | bureau m | Büro n | 事務所 | at à in in
airport | aéroport m | Flughafen m | 空港 | at à an zu
university | université f | Universität f | 大学 | at à an zu
museum | musée m | Museum n | 博物館 | at à in in
hospital | hôpital m | Krankenhaus n | 病院 | at à in in
[waters]
lake | lac m | See m | 湖 | in dans in an
river | rivière f | Fluss m | 川 | in dans in an
"""

# The noun that is replaced, then the columns above.
_SLANG_NOUNS = """
friend | buddy buddies | pote m | Kumpel Kumpel m | ダチ 人
child | kid | gosse m | Knirps Knirpse m | ちびっ子 人
man | guy | mec m | Kerl Kerle m | 男 人
policeman | cop | flic m | Bulle Bullen m | お巡り 人
mother | mum | daronne f | Mama f | おかん
father | dad | daron m | Papa m | おやじ
grandmother | granny | mamie f | Oma f | ばあちゃん
dog | doggo | toutou m | Hündchen Hündchen n | ワンコ 匹
computer | PC | ordi m | Rechner Rechner m | パソコン 台
car | ride | bagnole f | Karre Karren f | クルマ 台
bicycle | bike | vélo m | Rad Räder n | チャリ 台
university | uni | fac f | Uni f | 大学 | at à an zu
"""


class Noun(NamedTuple):
    kind: str
    en: str
    en_plural: str
    fr: str
    fr_plural: str
    fr_gender: str
    de: str
    de_plural: str
    de_gender: str
    ja: str
    ja_counter: str
    en_at: str = ""
    fr_at: str = ""
    de_at: str = ""
    de_to: str = ""


def _noun(kind: str, cells: list[str]) -> Noun:
    en, (*fr, fr_gender), (*de, de_gender), ja = map(words, cells[:4])
    prepositions = cells[4].split() if cells[4:] else []
    english = en[0], en[1] if en[1:] else en[0] + "s"
    french = fr[0], fr[1] if fr[1:] else fr[0] + "s", fr_gender
    return Noun(kind, *english, *french, de[0], de[-1], de_gender, ja[0], "".join(ja[1:]), *prepositions)


NOUNS = {noun.en: noun for noun in (_noun(kind, cells) for kind, cells in sections(_NOUNS))}
CASUAL_NOUNS = NOUNS | {word: _noun(NOUNS[word].kind, cells) for word, *cells in rows(_SLANG_NOUNS)}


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
_SLANG_ADJECTIVES = """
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


def _adjective(cells: list[str], kinds: tuple[str, ...]) -> Adjective:
    en, fr, de, ja = cells
    masculine, _, feminine = fr.removeprefix("<").partition(" ")
    feminine = feminine or masculine.removesuffix("e") + "e"
    return Adjective(en, masculine, feminine, fr.startswith("<"), de, ja, kinds)


ADJECTIVES = {cells[0]: _adjective(cells, tuple(kinds.split())) for *cells, kinds in rows(_ADJECTIVES)}
CASUAL_ADJECTIVES = ADJECTIVES | {
    word: _adjective(cells, ADJECTIVES[word].kinds) for word, *cells in rows(_SLANG_ADJECTIVES)
}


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


def _verb(cells: list[str]) -> Verb:
    en, fr, de, ja, traits, objects, places = cells
    particle, _, ja = ja.rpartition(" ")
    kinds = tuple(objects.replace("goods", _GOODS).split())
    selected = tuple(traits.split()), kinds, tuple(places.split())
    return Verb(*_english_forms(en), fr, de, ja, particle, *selected)


VERBS = {words(cells[0])[0]: _verb(cells) for cells in rows(_VERBS)}


class Realiser(ABC):
    """A language's grammar, with the words of one register."""

    def __init__(self, casual: bool) -> None:
        self.casual = casual
        self.nouns = CASUAL_NOUNS if casual else NOUNS
        self.adjectives = CASUAL_ADJECTIVES if casual else ADJECTIVES

    @abstractmethod
    def realise(self, sentence: Sentence) -> str:
        """The words of the sentence, without an initial capital or a final mark."""
