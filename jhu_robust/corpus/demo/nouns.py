"""Nouns, grouped by the kinds that verbs and adjectives select, the more frequent first."""

from typing import NamedTuple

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
_SLANG = """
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


def _parse(kind: str, cells: list[str]) -> Noun:
    en, (*fr, fr_gender), (*de, de_gender), ja = map(words, cells[:4])
    prepositions = cells[4].split() if cells[4:] else []
    english = en[0], en[1] if en[1:] else en[0] + "s"
    french = fr[0], fr[1] if fr[1:] else fr[0] + "s", fr_gender
    return Noun(kind, *english, *french, de[0], de[-1], de_gender, ja[0], "".join(ja[1:]), *prepositions)


NOUNS = {noun.en: noun for noun in (_parse(kind, cells) for kind, cells in sections(_NOUNS))}
CASUAL_NOUNS = NOUNS | {word: _parse(NOUNS[word].kind, cells) for word, *cells in rows(_SLANG)}
