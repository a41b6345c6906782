import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

# The built-in recipe, cut down to what still learns something.
SHORT_DEMO = """\
extends: fr-en
corpora:
  general: {generate: {size: 4000}}
  noisy: {generate: {size: 1000}}
  noisy-valid: {generate: {size: 30}}
  noisy-test: {generate: {size: 60}}
  general-valid: {generate: {size: 30}}
  general-test: {generate: {size: 60}}
  blind: {generate: {size: 10}}
text: {preset: moses-bpe, size: 800, learn_from: [general, noisy]}
model: {encoder_layers: 1, decoder_layers: 1}
training: {decay_updates: 200, checkpoint_every: 100}
# So short a second stage does forget.
scoring: {max_general_loss: null}
systems:
  general: {train: [general]}
  general-2: null
  adapted-2: null
  adapted: {training: {decay_updates: 100, checkpoint_every: 50}, interpolate: [1]}
  ensemble: {ensemble: [general, adapted]}
"""


@pytest.fixture(scope="session")
def demo(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dossier d'été")
    (folder / "short.yaml").write_text(SHORT_DEMO)

    def run(*arguments, **options):
        return cli("run", "short.yaml", *arguments, cwd=folder, **options)

    return SimpleNamespace(folder=folder, run_folder=folder / "work/short-demo", run=run, first=run())


@pytest.fixture
def page():
    """A tab in a real browser, which can resolve no name and so reaches loopback alone."""
    program = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("needs Chromium")
    options = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=options)
        tab = browser.new_page()
        tab.set_default_timeout(90_000)
        yield tab
        if tab.url.startswith("file:"):
            tab.set_viewport_size({"width": 390, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= 390, "wider than a phone"
        browser.close()
