"""Both pages, in headless Firefox."""

import os
import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from fogcast.render.scout import scout_page
from fogcast.render.viewer import viewer_page
from fogcast.workflows.scouting import scouting_report
from viewer_games import analyst

# Presses each key, waits for it to be drawn, and gives back the errors and some text after each.
PRESS = """
const [keys, id, done] = arguments;
const [errors, texts] = [[], []];
window.addEventListener("error", (event) => errors.push(event.message));
window.addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
(async () => {
  for (const key of keys) {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await window.fogcast.draw();
    texts.push(document.getElementById(id).textContent);
  }
})().catch((error) => errors.push(String(error))).then(() => done([errors, texts]));
"""
COLOURS = """
const canvas = document.getElementById("play");
const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
return new Set(new Uint32Array(pixels.buffer)).size;
"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = os.environ.get("FOGCAST_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("no firefox on PATH or in FOGCAST_FIREFOX")
    folder = tmp_path_factory.mktemp("firefox")
    offline = {"network.dns.disabled": True}
    client = Marionette(
        bin=os.path.realpath(path), port=0, headless=True, prefs=offline, workspace=str(folder), gecko_log=str(folder)
    )
    client.start_session()
    client.timeout.script = 120
    yield client
    client.cleanup()


def opened(firefox, path, html, id):
    path.write_text(html, encoding="utf-8")
    firefox.navigate(path.as_uri())
    Wait(firefox, timeout=60).until(lambda client: client.find_element(By.ID, id).text)
    return lambda *keys: firefox.execute_async_script(PRESS, script_args=[keys, id], sandbox=None)


def test_stepping_through_a_game(firefox, small_games, tmp_path):
    scenario, game = small_games.scenario, small_games.game(small_games.ids()[0])
    press = opened(firefox, tmp_path / "replay.html", viewer_page(scenario, game, analyst(scenario)), "status")
    errors, statuses = press("o", "t", *["ArrowRight"] * (len(game) - 1))
    assert errors == []
    assert [status.split(" · ")[1] for status in statuses[1:]] == [
        f"frame {at} of {len(game) - 1}" for at in range(len(game))
    ]
    errors, statuses = press("b", "m", "n", "v", "o", "e", "1", "i", "ArrowUp", "Escape", "+", "w", "f", "Home")
    assert errors == [] and "step 0 of" in statuses[-1]
    assert firefox.execute_script(COLOURS, sandbox=None) > 20


def test_the_scouting_page(firefox, small_games, tmp_path):
    report = scouting_report(small_games, next(iter(small_games.index.values()))["red_player"])
    press = opened(firefox, tmp_path / "scout.html", scout_page(small_games.scenario, report), "summary")
    errors, summaries = press("b", "r", "1", "2", "i", "ArrowUp", "Escape")
    assert errors == []
    assert summaries[:2] == [f"As {side}: {report['sides'][side]['summary']}" for side in ("blue", "red")]
    assert firefox.execute_script(COLOURS, sandbox=None) > 20
