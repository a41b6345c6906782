"""Meanings, each with its exact English, French, German and Japanese."""

import pytest

from jhu_robust.corpus.demo.generation import REALISERS
from jhu_robust.corpus.demo.meaning import Clause, Link, Name, Place, Pronoun, Sentence, Thing

ME, YOU, HE, SHE, WE = map(Pronoun, ("I", "you", "he", "she", "we"))
ANNA = Name("Anna")
CHILDREN = Thing("child", plural=True)

PLAIN = {
    "adjective before a vowel": (
        Sentence(Clause(ME, "buy", Thing("computer", "a", adjective="old"), "past", time="yesterday")),
        "I bought an old computer yesterday",
        "j'ai acheté un vieil ordinateur hier",
        "ich habe gestern einen alten Computer gekauft",
        "私は昨日古いコンピューターを買いました",
    ),
    "counted feminine plural": (
        Sentence(Clause(SHE, "have", Thing("shirt", "count", True, 3, "white"))),
        "she has three white shirts",
        "elle a trois chemises blanches",
        "sie hat drei weiße Hemden",
        "彼女は3枚の白いシャツを持っています",
    ),
    "partitive": (
        Sentence(Clause(WE, "eat", Thing("bread", "a", adjective="expensive"), "progressive")),
        "we are eating expensive bread",
        "nous mangeons du pain cher",
        "wir essen teures Brot",
        "私たちは高価なパンを食べています",
    ),
    "negated indefinite": (
        Sentence(Clause(HE, "drink", Thing("water", "a"), "past", negated=True)),
        "he did not drink any water",
        "il n'a pas bu d'eau",
        "er hat kein Wasser getrunken",
        "彼は水を飲みませんでした",
    ),
    "negated modal with one's own": (
        Sentence(Clause(ME, "sell", Thing("scarf", "my"), negated=True, modal="can")),
        "I cannot sell my scarf",
        "je ne peux pas vendre mon écharpe",
        "ich kann meinen Schal nicht verkaufen",
        "私は自分のマフラーを売れません",
    ),
    "fronted time and motion": (
        Sentence(
            Clause(ANNA, "go", None, "past", place=Place("to", Thing("station")), time="last week"),
            time_first=True,
        ),
        "last week, Anna went to the station",
        "la semaine dernière, Anna est allée à la gare",
        "letzte Woche ist Anna zum Bahnhof gegangen",
        "先週、アンナは駅に行きました",
    ),
    "dative plural": (
        Sentence(Clause(HE, "show", Thing("letter"), "future", recipient=CHILDREN, time="tomorrow")),
        "he will show the letter to the children tomorrow",
        "il montrera la lettre aux enfants demain",
        "er wird den Kindern den Brief morgen zeigen",
        "彼は明日子供たちにその手紙を見せます",
    ),
    "separable verb and weak noun": (
        Sentence(Clause(YOU, "call", Thing("student", "this"), time="every day"), "whether"),
        "do you call this student every day",
        "est-ce que tu appelles cet étudiant tous les jours",
        "rufst du diesen Studenten jeden Tag an",
        "あなたは毎日この学生に電話しますか",
    ),
    "clitic with agreement": (
        Sentence(Clause(Thing("mother", "your"), "help", SHE, "past"), "why"),
        "why did your mother help her",
        "pourquoi est-ce que ta mère l'a aidée",
        "warum hat deine Mutter ihr geholfen",
        "あなたのお母さんはなぜ彼女を手伝ったのですか",
    ),
    "object relative": (
        Sentence(Clause(ME, "read", Thing("letter", relative=Clause(ANNA, "write", None, "past")), "past")),
        "I read the letter that Anna wrote",
        "j'ai lu la lettre qu'Anna a écrite",
        "ich habe den Brief, den Anna geschrieben hat, gelesen",
        "私はアンナが書いた手紙を読みました",
    ),
    "subject relative": (
        Sentence(
            Clause(
                Thing(
                    "woman",
                    relative=Clause(None, "work", None, "progressive", place=Place("at", Thing("hotel"))),
                ),
                "be",
                quality="kind",
                intense=True,
            )
        ),
        "the woman who is working at the hotel is very kind",
        "la femme qui travaille à l'hôtel est très gentille",
        "die Frau, die im Hotel arbeitet, ist sehr nett",
        "ホテルで働いている女性はとても親切です",
    ),
    "leading condition": (
        Sentence(
            Clause(WE, "play", None, "future", place=Place("beside", Thing("museum")), time="tonight"),
            link=Link("if", Clause(HE, "invite", ANNA)),
        ),
        "if he invites Anna, we will play next to the museum tonight",
        "s'il invite Anna, nous jouerons à côté du musée ce soir",
        "wenn er Anna einlädt, werden wir heute Abend neben dem Museum spielen",
        "もし彼がアンナを招待したら、私たちは今夜博物館の隣で遊びます",
    ),
    "reason with a shared subject": (
        Sentence(
            Clause(SHE, "swim", negated=True, modal="want"),
            link=Link("because", Clause(SHE, "be", quality="sick")),
        ),
        "she does not want to swim because she is sick",
        "elle ne veut pas nager parce qu'elle est malade",
        "sie will nicht schwimmen, weil sie krank ist",
        "彼女は病気なので、泳ぎたがっていません",
    ),
    "reported obligation": (
        Sentence(Clause(CHILDREN, "wait for", ME, modal="must"), report="I think that"),
        "I think that the children have to wait for me",
        "je pense que les enfants doivent m'attendre",
        "ich glaube, dass die Kinder auf mich warten müssen",
        "子供たちは私を待たなければならないと思います",
    ),
}

CASUAL = {
    "near future and slang": (
        Sentence(Clause(WE, "wash", Thing("car"), "future", negated=True, time="tomorrow")),
        "we're not going to wash the ride tomorrow",
        "on ne va pas laver la bagnole demain",
        "wir werden die Karre morgen nicht waschen",
        "俺たちは明日そのクルマを洗わないよ",
    ),
    "negative question": (
        Sentence(Clause(YOU, "like", Thing("policeman", "this"), negated=True), "why"),
        "why don't you like this cop",
        "pourquoi tu n'aimes pas ce flic",
        "warum magst du diesen Bullen nicht",
        "君はなんでこのお巡りが好きじゃないの",
    ),
}


@pytest.mark.parametrize(
    ("casual", "case"),
    [
        pytest.param(table is CASUAL, case, id=name)
        for table in (PLAIN, CASUAL)
        for name, case in table.items()
    ],
)
def test_a_meaning_is_worded_exactly(casual, case):
    sentence, *expected = case
    assert [REALISERS[code](casual).realise(sentence) for code in ("en", "fr", "de", "ja")] == expected
