from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.evaluation.comparing import marked, words_gained

TEXT = st.text("ab '猫が😂\u200d\n.", max_size=12)


@given(TEXT, TEXT)
def test_marking_loses_no_character_and_marks_nothing_in_equal_texts(first, second):
    assert ["".join(text for text, _ in pieces) for pieces in marked(first, second, ["a"])] == [first, second]
    assert not any(mark for pieces in marked(first, first, ["a"]) for _, mark in pieces)


def test_differences_are_marked_by_whether_the_reference_has_them():
    assert marked("the big red cat sat.", "the dog sat.", ["A big red cat sat down."]) == [
        [("the ", ""), ("big red cat", "right"), (" sat.", "")],
        [("the ", ""), ("dog", "other"), (" sat.", "")],
    ]
    assert marked("猫が好き", "犬が好き", ["猫だ"]) == [
        [("猫", "right"), ("が好き", "")],
        [("犬", "other"), ("が好き", "")],
    ]


def test_a_word_is_right_only_as_often_as_its_segments_reference_has_it():
    first, second = ["cat cat cat", "a dog", "コーヒーを飲む"], ["a", "a cat", "紅茶を飲む"]
    of_first, of_second = words_gained(first, second, [["a cat"], ["a dog"], ["コーヒーを飲む"]], False)
    assert [(each["word"], each["right"], each["segments"]) for each in of_first] == [
        ("cat", [1, 0], [0]),
        ("dog", [1, 0], [1]),
        ("コーヒー", [1, 0], [2]),
    ]
    assert of_second == [{"word": "a", "in_references": 2, "right": [1, 2], "segments": [0]}]
