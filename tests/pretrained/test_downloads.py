"""Downloads that break off, from a stand-in for Hugging Face on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from jhu_robust.engines.comet import comet_model, encoder_files
from jhu_robust.engines.pretrained import hub
from jhu_robust.errors import DownloadError
from jhu_robust.filtering import EncoderSettings
from jhu_robust.filtering.embedding import encoder_model
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.neural import BertScore

COMMIT = "c" * 40
FILES = {
    "config.json": b'{"model_type": "marian"}',
    "tokenizer_config.json": b'{"source_lang": "fr"}',
    "modules.json": b"[1, 2]",
    "hparams.yaml": b"pretrained_model: some/encoder",
    "model.safetensors": b"weights" * 100,
    "checkpoints/model.ckpt": b"checkpoint" * 100,
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.wanted()

    def do_GET(self):
        name, content = self.wanted()
        self.server.sent.append(name)
        self.wfile.write(content[:3] if name == self.server.broken else content)

    def wanted(self):
        name = self.path.partition("/resolve/")[2].partition("/")[2] or "the list"
        listed = [{"type": "file", "path": path, "size": len(own), "oid": "0"} for path, own in FILES.items()]
        content = FILES.get(name) or json.dumps(listed).encode()
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(content).hexdigest())
        self.end_headers()
        return name, content

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    from huggingface_hub import constants, file_download, hf_api
    from huggingface_hub.utils import _http

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.sent, address = [], f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        for module in (file_download, _http):
            monkeypatch.setattr(module, "time", SimpleNamespace(**vars(module.time) | {"sleep": bool}))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
    hub.folder_with.cache_clear()
    hub.config_folder.cache_clear()


FETCHERS = {
    "translation": lambda name: hub.fetched(name, hub.commit_of(name, None), allow_pickle=False),
    "embedding": lambda name: encoder_model(EncoderSettings(model=name)).fetched(),
    "bertscore": lambda name: BertScore.model(ScoringSettings(bertscore_model=name)).fetched(),
    "comet": lambda name: comet_model(name).fetched(),
    "comet-encoder": lambda name: encoder_files(comet_model(name).fetched()),
}


@pytest.mark.parametrize(
    ("kind", "broken"),
    [
        ("translation", "config.json"),
        ("translation", "tokenizer_config.json"),
        ("translation", "the list"),
        ("translation", "model.safetensors"),
        ("embedding", "model.safetensors"),
        ("bertscore", "model.safetensors"),
        ("comet", "checkpoints/model.ckpt"),
        ("comet-encoder", "tokenizer_config.json"),
    ],
)
def test_a_broken_download_is_one_line_and_a_rerun_fetches_only_the_rest(
    server, tmp_path, caplog, kind, broken
):
    server.broken, name = broken, f"some/{kind}-{server.server_port}"
    with pytest.raises(DownloadError, match=r"broke off .* again") as caught:
        FETCHERS[kind](name)
    assert "\n" not in str(caught.value) and not caplog.records
    server.broken, whole = None, set(server.sent) - {broken, "the list"}
    server.sent.clear()
    folder = FETCHERS[kind](name)
    assert broken in server.sent and not whole & set(server.sent)
    assert broken == "the list" or (folder / broken).read_bytes() == FILES[broken]
