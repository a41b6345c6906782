"""Names, times and other words that never inflect. The columns are English, French, German and Japanese."""

from jhu_robust.corpus.demo.table import Phrase, phrases

WOMEN = phrases("""
Anna | Anna | Anna | アンナ
Marie | Marie | Marie | マリー
Emma | Emma | Emma | エマ
Yuki | Yuki | Yuki | ユキ
Julia | Julia | Julia | ジュリア
Sophie | Sophie | Sophie | ソフィー
""")
MEN = phrases("""
Tom | Tom | Tom | トム
Paul | Paul | Paul | ポール
Ken | Ken | Ken | ケン
Oliver | Oliver | Oliver | オリバー
David | David | David | デイビッド
Karim | Karim | Karim | カリム
""")
CITIES = phrases("""
Paris | Paris | Paris | パリ
Tokyo | Tokyo | Tokio | 東京
Berlin | Berlin | Berlin | ベルリン
London | Londres | London | ロンドン
Munich | Munich | München | ミュンヘン
Osaka | Osaka | Osaka | 大阪
Rome | Rome | Rom | ローマ
Geneva | Genève | Genf | ジュネーブ
""")
NAMES = WOMEN | MEN | CITIES

PAST_TIMES = phrases("""
yesterday | hier | gestern | 昨日
this morning | ce matin | heute Morgen | 今朝
last week | la semaine dernière | letzte Woche | 先週
last night | hier soir | gestern Abend | 昨夜
last month | le mois dernier | letzten Monat | 先月
""") | {
    f"{n} days ago": Phrase(f"{n} days ago", f"il y a {n} jours", f"vor {n} Tagen", f"{n}日前に")
    for n in range(3, 10)
}
FUTURE_TIMES = phrases("""
tomorrow | demain | morgen | 明日
tonight | ce soir | heute Abend | 今夜
next week | la semaine prochaine | nächste Woche | 来週
tomorrow morning | demain matin | morgen früh | 明日の朝
next month | le mois prochain | nächsten Monat | 来月
""") | {
    f"in {n} days": Phrase(f"in {n} days", f"dans {n} jours", f"in {n} Tagen", f"{n}日後に")
    for n in range(3, 10)
}
HABITS = phrases("""
every day | tous les jours | jeden Tag | 毎日
every week | chaque semaine | jede Woche | 毎週
every morning | tous les matins | jeden Morgen | 毎朝
on Sundays | le dimanche | sonntags | 日曜日に
on Mondays | le lundi | montags | 月曜日に
""")
PRESENT_TIMES = phrases("""
today | aujourd'hui | heute | 今日
now | maintenant | jetzt | 今
""")
TIMES = PAST_TIMES | FUTURE_TIMES | HABITS | PRESENT_TIMES

# Japanese reports follow their clause, and are conjugated for the register.
REPORTS = phrases("""
I think that | je pense que | ich glaube, dass | と思う
I heard that | j'ai entendu dire que | ich habe gehört, dass | と聞いた
everyone says that | tout le monde dit que | alle sagen, dass | とみんなが言っている
""")
