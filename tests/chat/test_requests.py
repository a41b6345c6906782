"""What a chat model is asked, as a server sees it."""

import json

import pytest

from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.submission import source_segments
from jhu_robust.system import System
from jhu_robust.system.outside import store
from tests.chat.mock_server import ENGLISH, text_of, translating

CAT, DREAM, DOG, HOME, GARDEN = ENGLISH
ASKING = "Translate this text from French to English. Answer with the translation alone."


def turns(body):
    return [each["content"].rpartition("\n")[2] for each in body["messages"][1:-1]]


def test_each_paragraph_has_its_instruction_context_and_terms(cli, server, records, tmp_path):
    document = f"<p>{CAT.replace(GARDEN, f'<b>{GARDEN}</b>')}</p><p>17</p><p>{DREAM}</p><p>{HOME}</p>"
    source = records(
        {"doc_id": "a", "source_doc": document, "tgt_lang": "en", "instruction": "Be formal. Keep the HTML."},
        {"doc_id": "b", "source_doc": f"<p>{DOG}</p>", "tgt_lang": "en", "instruction": "Be casual."},
    )
    write_lines(tmp_path / "terms.tsv", ["poissons\tfish", "cuisine\tkitchen"])
    options = ["--set", "model=m", "--pair", "fr-en", "--terms", tmp_path / "terms.tsv", "--source", source]
    done = cli("submit", "--run", f"api:{server.url}", *options, "-o", tmp_path / "out.jsonl")
    asked = {text_of(body): body for body in server.bodies}
    last = {text: body["messages"][-1]["content"] for text, body in asked.items()}
    assert len(server.bodies) == 5 and set(asked) == set(ENGLISH)
    assert all(
        last[each].startswith("Be formal.") and "plain text" in last[each] for each in (CAT, DREAM, HOME)
    )
    assert last[DOG] == f"Be casual.\n\nUse these terms:\ncuisine = kitchen\n\n{ASKING}\n\n{DOG}"
    assert "poissons = fish" in last[DREAM] and "terms" not in last[HOME]
    assert turns(asked[CAT]) == turns(asked[DOG]) == []
    assert turns(asked[HOME]) == [CAT, ENGLISH[CAT], DREAM, ENGLISH[DREAM]]
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["hypothesis"] == (
        "<p>The cat sleeps in <b>the garden</b>.</p><p>17</p><p>It dreams of fish.</p><p>We stay at home.</p>"
    )
    assert (
        "answered 5 requests. It read 50 tokens and wrote 15." in done.stderr and "warning" not in done.stderr
    )


def test_context_is_limited_reaches_over_batches_and_leaves_out_a_failure(
    served, server, records, monkeypatch
):
    monkeypatch.setattr("jhu_robust.system.staged._TEXTS_IN_A_BATCH", 2)
    server.answer = lambda body: "I cannot translate this." if text_of(body) == DOG else translating(body)
    source = records({"doc_id": "a", "src_lang": "fr", "tgt_lang": "en", "src_text": "\n\n".join(ENGLISH)})
    list(served(context=2, harden=False).translate(source_segments(source, "fr-en")))
    assert [turns(body)[::2] for body in server.bodies] == [
        [],
        [CAT],
        [CAT, DREAM],
        [CAT, DREAM],
        [DREAM, HOME],
    ]


def test_context_that_the_server_has_no_room_for_is_left_out(served, server):
    refusal = 400, {}, {"error": {"message": "This model's maximum context length is 64 tokens."}}
    server.answer = lambda body: refusal if len(turns(body)) > 2 else translating(body)
    assert next(served().translate([f"{CAT}\n{DREAM}\n{HOME}"])).endswith(ENGLISH[HOME])
    assert turns(server.bodies[-1]) == [DREAM, ENGLISH[DREAM]]


def test_a_prompt_places_its_fields_and_a_users_text_stays_text(served, server):
    prompt = '{examples}|{context}|{terms}|{{text}} {"a": 1}|{source}>{target}\n{text}'
    system = served(False, {"chat": "cat"}, prompt=prompt, system="Be {target}.", examples=[["Oui.", "Yes."]])
    list(system.translate([f"{HOME}\nLe chat {{target}} dort."]))
    assert server.bodies[1]["messages"] == [
        {"role": "system", "content": "Be English."},
        {
            "role": "user",
            "content": f"French: Oui.\nEnglish: Yes.|French: {HOME}\nEnglish: {ENGLISH[HOME]}|chat = cat|"
            '{text} {"a": 1}|French>English\nLe chat {target} dort.',
        },
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prompt": "{text} {tgt}"}, r"there is no field \{tgt\}"),
        ({"system": "{Target}"}, r"there is no field \{Target\}"),
        ({"prompt": "Translate."}, r"must have the field \{text\}"),
        ({"request": "top_p=1"}, "write a JSON object"),
        ({"model": ""}, "needs `model`"),
    ],
)
def test_a_wrong_setting_is_refused(served, settings, message):
    with pytest.raises(InputError, match=message):
        served(**settings)


def test_the_nearest_examples_are_shown_but_never_the_text_itself(server, tmp_path):
    pairs = [f"{CAT}\t{ENGLISH[CAT]}", "Il pleut.\tIt rains.", "Le chat dort bien.\tThe cat sleeps well."]
    write_lines(file := tmp_path / "pairs.fr-en.tsv", [*pairs, "Un jardin.\tA garden.", "Merci.\tThanks."])
    settings = {"model": "m", "examples": str(file), "examples.count": "2"}
    store(f"api:{server.url}", "fr-en", tmp_path / "system", settings)
    file.unlink()
    list(System(tmp_path / "system", allow_commands=True).translate([CAT]))
    assert turns(server.bodies[0])[::2] == ["Un jardin.", "Le chat dort bien."]


@pytest.mark.parametrize("harden", [None, False, True])
def test_a_line_without_words_never_reaches_the_model(served, server, harden):
    lines = ["17", "3,50 €", "?!", "😂"]
    assert list(served(harden).translate(lines)) == lines and not server.bodies


def test_a_refusal_is_tried_again_and_what_is_left_is_counted(served, server, heard):
    def answer(body):
        is_refused = text_of(body) == DOG or (text_of(body) == CAT and "Do not answer" not in str(body))
        return (
            "I'm sorry, but I can't assist with that." if is_refused else f"Translation: {translating(body)}"
        )

    server.answer = answer
    cat, _, home = served().translate([CAT, DOG, HOME], listener=heard)
    assert (cat, home) == (ENGLISH[CAT], ENGLISH[HOME])
    assert heard.warnings == ["1 line may lack a translation: the model refused, or made a remark."]
    assert len(server.bodies) == 5


def test_the_command_line_prints_the_count(cli, server):
    server.answer = lambda _: "Please provide the text."
    done = cli(
        "translate", f"api:{server.url}", "--set", "model=m", "--pair", "fr-en", stdin=f"{CAT}\n{DOG}\n"
    )
    assert "warning: 2 lines may lack a translation: the model refused" in done.stderr


def test_a_hardened_choice_among_samples_keeps_equal_lines_apart_if_their_instructions_differ(
    server, records
):
    fields = {"source_doc": f"<p>{CAT}</p>", "tgt_lang": "en"}
    source = records(
        *(fields | {"doc_id": each, "instruction": each} for each in ("Be formal.", "Be brief."))
    )
    with System(f"api:{server.url}", pair="fr-en", settings={"model": "m"}, harden=True, samples=2) as system:
        list(system.translate(source_segments(source, "fr-en")))
    asked = [body["messages"][-1]["content"].partition("\n")[0] for body in server.bodies]
    assert sorted(asked) == ["Be brief."] * 2 + ["Be formal."] * 2
