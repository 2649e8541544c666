"""The page, in headless Chromium."""

import os
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import fogcast
from fogcast import Tracker, observe
from fogcast.render.viewer import viewer_page

MARKUP = '</script><img src=x onerror="window.hacked=1">$&'


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("FOGCAST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("no chromium on PATH or in FOGCAST_CHROMIUM")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture(scope="module")
def game(built_in):
    return next(fogcast.simulate(built_in, 1, seed=11))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a game's page; afterwards checks that it logged no error and asked for nothing."""
    faults, pages = [], []

    def open_page(scenario, game, address="", width=1440):
        path = tmp_path / "page.html"
        path.write_text(
            viewer_page(scenario, game, fogcast.load_model(None, scenario).predictor, "model"), encoding="utf-8"
        )
        pages.append(page := browser.new_page(viewport={"width": width, "height": 900}))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda request: request.url.startswith((path.as_uri(), "blob:")) or faults.append(request.url)
        )
        page.goto(path.as_uri() + address)
        expect(page.locator("#status")).to_contain_text("frame")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def at_frame(page, frame):
    expect(page.locator("#status")).to_contain_text(f"frame {frame} of")


def belief_at(scenario, game, side, frame):
    tracker, view = Tracker(scenario, side), observe(scenario, game, side)
    return [tracker.update(each) for each in view.observations[: view.at_frame[frame] + 1]][-1]


def test_keys_and_the_address(show, built_in, game):
    page, third = show(built_in, game), int(np.argmax(game.stage == 3))
    steps = [("ArrowRight", 1), ("ArrowLeft", 0), ("ArrowLeft", 0), ("End", len(game) - 1), ("Home", 0)]
    for key, frame in [
        *steps,
        ("Shift+ArrowRight", np.argmax(game.stage == 2)),
        ("Shift+ArrowRight", third),
        ("ArrowLeft", third - 1),
    ]:
        page.keyboard.press(key)
        at_frame(page, frame)
    page.keyboard.press("b")
    expect(page).to_have_url(re.compile(f"#frame={third - 1}&side=blue$"))
    page.reload()
    at_frame(page, third - 1)
    expect(page.locator("#question")).to_have_text("Where blue thinks red is")
    page.keyboard.press("Space")
    page.wait_for_function(f"() => fogcast.state.frame > {third + 1}")
    page.keyboard.press("Space")
    expect(page.locator("#toggle")).to_have_text("Play")
    page.keyboard.press("?")
    expect(page.locator("#help")).to_be_visible()


def test_n_goes_to_a_piece_that_turned_up_where_it_was_not_expected(show, built_in, game):
    page, seen = show(built_in, game), observe(built_in, game, "red").seen
    page.keyboard.press("n")
    frame = page.evaluate("fogcast.state.frame")
    before = belief_at(built_in, game, "red", frame - 1).probabilities
    assert any(
        before[piece, game.hexes[frame, 6 + piece]] < 0.05 for piece in np.flatnonzero(seen[frame] & ~seen[frame - 1])
    )


@pytest.mark.parametrize(("side", "frame", "enemies"), [("red", 100, slice(6, 12)), ("blue", 141, slice(0, 6))])
def test_the_numbers_are_the_trackers(show, built_in, game, side, frame, enemies):
    page, belief = show(built_in, game, f"#frame={frame}&side={side}"), belief_at(built_in, game, side, frame)
    expect(page.locator("#pieces .truth")).to_have_count(0)
    page.get_by_role("button", name="Truth").click()
    hidden = {name: piece for name, piece in belief.items() if not piece.seen}
    expect(page.locator("#pieces .truth")).to_have_count(len(hidden))
    assert len(hidden) > 2
    for name, piece in hidden.items():
        truth, (row, col, chance) = (
            built_in.board.unflat(game.hexes[frame, enemies][belief.roster.index[name]]),
            piece.top(1)[0],
        )
        expect(page.locator("#pieces button", has_text=name)).to_contain_text(
            f"truly at {truth}: rank {piece.rank(truth)},"
        )
        x, y = page.evaluate("(hex) => fogcast.map.toScreen(hex)", row * built_in.board.cols + col)
        page.locator("#play").hover(position={"x": x, "y": y})
        expect(page.locator("#tip b")).to_have_text(f"Hex ({row}, {col})")
        shown = page.locator("#tip div", has_text=name).locator("span").last.inner_text()
        assert float(shown.rstrip("%")) == pytest.approx(100 * chance, abs=0.08)


def test_a_sides_view_draws_no_hidden_piece(show, built_in, game):
    hexes = game.hexes.copy()
    hexes[:5, 6] += 1  # blue's first tank, far from red

    def picture(shown, address):
        page = show(built_in, shown, address)
        page.evaluate(
            "() => { fogcast.steered = true; Object.assign(fogcast.map, {x: 0, scale: 20}); return fogcast.draw(); }"
        )
        return page.evaluate("() => document.getElementById('play').toDataURL()")

    assert picture(game, "#frame=3") == picture(replace(game, hexes=hexes), "#frame=3")
    assert picture(game, "#frame=3&truth") != picture(replace(game, hexes=hexes), "#frame=3&truth")


def test_pan_and_zoom(show, built_in, game):
    page = show(built_in, game)
    page.wait_for_function("() => fogcast.map.x !== 0")
    scale, x = page.evaluate("[fogcast.map.scale, fogcast.map.x]")
    page.mouse.move(400, 400)
    page.mouse.down()
    page.mouse.move(450, 400)
    page.mouse.up()
    assert page.evaluate("fogcast.map.x") == pytest.approx(x + 50)
    page.keyboard.press("+")
    assert page.evaluate("fogcast.map.scale") == pytest.approx(1.3 * scale)


def test_markup_in_names_stays_text_and_a_phone_needs_no_sideways_scroll(show, small):
    pieces = [replace(piece, **{"name": MARKUP}) if piece.name == "tank" else piece for piece in small.pieces]
    scenario = small.replace(name=MARKUP, pieces=tuple(pieces))
    page = show(scenario, replace(next(fogcast.simulate(scenario, 1)), id=MARKUP, red_player=MARKUP), width=390)
    for part in ("#players", "#game", "#pieces"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert MARKUP in page.title() and page.locator("img").count() == 0 and page.evaluate("window.hacked") is None
    assert page.evaluate("document.documentElement.scrollWidth") == 390
