"""A record's instruction names its direction, and reaches whoever can follow it."""

import json

import pytest

from jhu_robust.corpus import read_pairs
from jhu_robust.corpus.instructions import direction_in, says_more_than_the_direction
from jhu_robust.errors import InputError
from jhu_robust.submission import source_segments


@pytest.mark.parametrize(
    ("instruction", "direction", "says_more"),
    [
        ("Translate from en to de.", ("en", "de"), False),
        ("Translate from cs to zh_CN.", ("cs", "zh_CN"), False),
        ("Translate from English to Faroese.", ("en", "fo"), False),
        ("Please translate the following Italian text into German:", ("it", "de"), False),
        ("Translate from en to de. Use the polite form.", ("en", "de"), True),
        ("You are a careful Czech-to-Ukrainian translator.", ("cs", "uk"), True),
        ("It is a chat. Please translate the following text into Czech (ces_Latn):", ("", "ces_Latn"), True),
        ("Translate it into the style of a letter from Paris to London.", ("", ""), True),
        ("Translate from start to end.", ("", ""), True),
        ("Keep the names of flights from French to Dutch airports.", ("", ""), True),
    ],
)
def test_the_direction_that_an_instruction_names(instruction, direction, says_more):
    assert (direction_in(instruction), says_more_than_the_direction(instruction)) == (direction, says_more)


def blind(name, text, instruction, **more):
    return {
        "doc_id": name,
        "source_doc": f"<p>{text}</p>",
        "tgt_lang": "en",
        "instruction": instruction,
        **more,
    }


def test_the_instruction_decides_where_the_text_cannot(records):
    source = records(
        blind("a", "Radio", "Translate from de to en."),
        blind("b", "Taxi", "Translate from fr to en."),
        blind(
            "c",
            "This whole document happens to be a long quotation in English, as some are. " * 3,
            "Translate from French to English.",
        ),
        {"doc_id": "d", "source_doc": "<p>Hotel</p>", "prompt_instruction": "Translate from fr to it."},
    )
    assert [line[:4] for line in source_segments(source, "fr-en")] == ["Taxi", "This"]
    assert source_segments(source, "de-en") == ["Radio"] and source_segments(source, "fr-it") == ["Hotel"]


def test_keys_that_name_their_languages_outrank_an_instruction(records):
    source = records({"fr": "Oui.", "en": "Yes.", "instruction": "Translate from en to fr."})
    assert list(read_pairs(source, "fr-en")) == [("Oui.", "Yes.")]


def test_an_instruction_that_is_no_text_is_refused(records):
    with pytest.raises(InputError, match=r"line 1: the instruction is \["):
        source_segments(records(blind("a", "Oui.", ["Be brief."])), "fr-en")


def test_data_lines_prints_ids_and_instructions(cli, records):
    source = records(blind("a", "Oui.</p><p>Non.", "Be brief.\nVery."))
    printed = cli("data", "lines", source, "--pair", "fr-en", "--json").stdout.splitlines()
    assert list(map(json.loads, printed)) == [
        {"doc_id": "a", "place": place, "instruction": "Be brief.\nVery.", "text": text}
        for place, text in enumerate(["Oui.", "Non."])
    ]


def test_another_system_says_once_how_many_instructions_it_cannot_follow(cli, records, tmp_path):
    source = records(
        blind("a", "Oui.</p><p>Non.", "Be formal."),
        blind("b", "Oui.", "Be formal."),
        blind("c", "Oui.", "Translate from fr to en."),
    )
    command = "cmd:sed -e s/Oui/Yes/ -e s/Non/No/"
    done = cli(
        "submit", "--run", command, "--pair", "fr-en", "--source", source, "-o", tmp_path / "out.jsonl"
    )
    assert done.stderr.count("instruction") == 1 and "2 records had an instruction beyond" in done.stderr
