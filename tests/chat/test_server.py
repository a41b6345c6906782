"""A server's faults, its key, and the answers that an interrupted job keeps."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from jhu_robust.errors import EngineError, InputError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.system import System
from jhu_robust.system.outside import store
from tests.chat.mock_server import ENGLISH, completion, serving, text_of, translating

CAT, DREAM, DOG, HOME, _ = ENGLISH
KEY = "sk-hush-0123456789"


def in_turn(*answers):
    left = iter(answers)
    return lambda body: next(left, None) or translating(body)


def test_requests_are_under_way_together(served, server):
    together = threading.Barrier(3, timeout=60)
    server.answer = lambda body: (together.wait(), translating(body))[1]
    assert list(served(concurrency=3).translate([CAT, DOG, HOME])) == [
        ENGLISH[each] for each in (CAT, DOG, HOME)
    ]


def test_retry_after_is_obeyed_and_a_servers_error_is_tried_again(served, server, monkeypatch):
    waits, sleep = [], time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    server.answer = in_turn((429, {"retry-after": "7"}, {}), (503, {}, {}))
    assert list(served().translate([CAT])) == [ENGLISH[CAT]] and len(server.bodies) == 3
    assert any(6 < each <= 8 for each in waits)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((404, {}, "no such route"), "status 404: no such route Check `model`"),
        ((401, {}, {}), "Set `key_variable`"),
        ((429, {}, {}), "lower `concurrency`"),
        ((200, {}, "<html>Hello</html>"), "did not answer as OpenAI's chat interface does: <html>"),
        ((200, {}, {"choices": []}), "did not answer as OpenAI's"),
        ((400, {}, "the maximum context length is 8"), "maximum context length is 8"),
    ],
)
def test_a_failure_is_named(served, server, answer, message):
    server.answer = lambda _: answer
    with pytest.raises(EngineError, match=message):
        list(served(retries=0).translate([CAT]))


def test_a_silent_server_times_out_and_a_closed_one_is_named(served, server):
    is_over = threading.Event()
    server.answer = lambda _: str(is_over.wait(60))
    with pytest.raises(EngineError, match=r"did not answer within 0\.2 seconds"):
        list(served(retries=0, seconds=0.2).translate([CAT]))
    is_over.set()
    with serving() as closed:
        pass
    with pytest.raises(EngineError, match="cannot be reached"):
        list(
            System(f"api:{closed.url}", pair="fr-en", settings={"model": "m", "retries": 0}).translate([CAT])
        )


def test_a_cut_answer_gets_more_room_but_a_runaway_one_does_not(served, server, heard):
    def answer(body):
        if text_of(body) == DOG:
            return completion("The dog eats " * 9, "length")
        if text_of(body) == HOME:
            return completion("We stay", "length")
        return translating(body) if body["max_tokens"] > 1000 else completion(None, "length", reasoning="Hm")

    server.answer = answer
    assert next(served(harden=False).translate([CAT, DOG, HOME], listener=heard)) == ENGLISH[CAT]
    assert [sum(text_of(body) == each for body in server.bodies) for each in (CAT, DOG)] == [2, 1]
    assert [each[:45] for each in heard.warnings] == [
        "1 translation reached the length limit, and m",
        "1 line may lack a translation: the model wrot",
    ]


def test_further_fields_are_sent_and_ours_can_be_left_out(served, server):
    list(
        served(request='{"temperature": null, "max_completion_tokens": 9, "a": {"b": false}}').translate(
            [CAT]
        )
    )
    (body,) = server.bodies
    assert set(body) == {"model", "messages", "max_completion_tokens", "a"} and body["a"] == {"b": False}


def test_only_the_named_key_is_sent_and_only_to_its_address(served, server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "another")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "x-secret: another")
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    with serving() as other:
        for name in ("http_proxy", "HTTP_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        list(served().translate([CAT]))
        server.answer = lambda _: (307, {"location": f"{other.url}/chat/completions"}, {})
        with pytest.raises(EngineError, match="A redirect is not followed"):
            list(served(key_variable="MY_KEY").translate([CAT]))
    assert [each.get("authorization") for each in server.headers] == [None, f"Bearer {KEY}"]
    assert "another" not in str(server.headers) and not other.bodies


def test_a_key_is_never_printed_or_stored(cli, server, tmp_path, monkeypatch):
    monkeypatch.setenv("JHU_ROBUST_ANSWERS", str(tmp_path / "answers"))
    monkeypatch.setenv("MY_KEY", KEY)
    write_lines(tmp_path / "s.fr", [CAT, DOG])
    options = ["--set", "model=m", "--pair", "fr-en"]
    submit = ["submit", "--run", f"api:{server.url}", *options, "--source", "s.fr", "-o", "out.txt", "--set"]
    server.answer = lambda body: translating(body) if text_of(body) == CAT else (401, {}, f"Wrong key {KEY}")
    said = [
        cli(*submit, each, cwd=tmp_path, fails=True)
        for each in ("key_variable=MY_KEY", f"key_variable={KEY}")
    ]
    for address in (f"http://me:{KEY}@127.0.0.1:1/v1", f"{server.url}?key={KEY}"):
        said.append(cli("translate", f"api:{address}", *options, fails=True))
    server.answer = translating
    said.append(cli(*submit, "key_variable=MY_KEY", cwd=tmp_path))
    assert "Wrong key ***" in said[0].stderr and all("key_variable" in each.stderr for each in said[1:4])
    written = [file.read_text() for file in tmp_path.rglob("*") if file.is_file()]
    assert not any("hush" in text for text in (*written, *(each.stdout + each.stderr for each in said)))


def test_a_stored_system_calls_its_server_only_if_that_is_allowed(server, tmp_path):
    store(f"api:{server.url}", "fr-en", tmp_path / "system", {"model": "m", "key_variable": "MY_KEY"})
    with pytest.raises(InputError, match=r"sends your text to .*with the key in MY_KEY.*--allow-commands"):
        list(System(tmp_path / "system").translate([CAT]))
    with pytest.raises(InputError, match="MY_KEY, which `key_variable` names, is not set"):
        list(System(tmp_path / "system", allow_commands=True).translate([CAT]))
    assert not server.bodies


def test_a_job_that_is_killed_and_run_again_asks_for_no_finished_answer_twice(
    cli, server, kept_answers, tmp_path
):
    write_lines(tmp_path / "s.fr", [CAT, DREAM, DOG, HOME])
    options = [
        "translate",
        f"api:{server.url}",
        "--pair",
        "fr-en",
        "--set",
        "model=m",
        "--set",
        "concurrency=1",
    ]
    options += ["-i", "s.fr", "-o", "s.en"]

    def kill_at_the_dog(body):
        if text_of(body) == DOG:
            job.kill()
        return translating(body)

    server.answer = kill_at_the_dog
    job = subprocess.Popen([sys.executable, "-m", "jhu_robust", *options], cwd=tmp_path)
    assert job.wait() == -signal.SIGKILL
    (kept,) = kept_answers.iterdir()
    assert kept.stat().st_mode & 0o077 == 0
    with kept.open("a") as stream:
        stream.write('["half a li')
    server.answer = translating
    assert "Answers of an interrupted job are used again" in cli(*options, cwd=tmp_path).stderr
    assert list(map(text_of, server.bodies)) == [CAT, DREAM, DOG, DOG, HOME]
    assert list(stored_lines(tmp_path / "s.en")) == list(ENGLISH.values())[:4]
    # Once the job has ended, nothing is kept, so another model at that address is asked anew.
    assert not list(kept_answers.iterdir())


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_command_is_not_given_a_finished_batch_twice_unless_it_has_changed(tmp_path, is_changed):
    script = ["import sys", "lines = sys.stdin.read()", "open('given' + '.log', 'a').write(lines)"]
    script += [
        "import os; assert 'trois' not in lines or 'MENDED' in os.environ",
        "print(lines.upper(), end='')",
    ]
    write_lines(tmp_path / "mt.py", script)

    def translate():
        settings = {"batch": 2, "directory": str(tmp_path)}
        with System(f"cmd:{sys.executable} mt.py", pair="fr-en", settings=settings, harden=False) as system:
            return list(system.translate(["un", "deux", "trois"]))

    with pytest.raises(EngineError):
        translate()
    write_lines(tmp_path / "mt.py", script + ["pass"] * is_changed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MENDED", "1")
        assert translate() == ["UN", "DEUX", "TROIS"]
    assert list(stored_lines(tmp_path / "given.log"))[3:] == ["un", "deux"] * is_changed + ["trois"]


def test_a_call_that_has_failed_is_not_paid_twice_by_the_same_system(served, server):
    server.answer = in_turn(None, (401, {}, {}))
    with served(concurrency=1) as system:
        with pytest.raises(EngineError):
            list(system.translate([CAT, DOG]))
        assert list(system.translate([CAT, DOG])) == [ENGLISH[CAT], ENGLISH[DOG]]
    assert list(map(text_of, server.bodies)) == [CAT, DOG, DOG]
