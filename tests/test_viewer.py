"""The pages, in headless Chromium."""

import itertools
import os
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import fogcast
from fogcast import Tracker, observe
from fogcast.board import LAYOUTS
from fogcast.game import DESTROYED, WAITING, Piece, Scenario
from fogcast.render.scout import scout_page
from fogcast.render.viewer import viewer_page
from fogcast.workflows.scouting import scouting_report
from support import board_of
from viewer_games import GUN, IFV, MEN, TANK, Fixed, Script, analyst, duel, paper_map, twin_of

MARKUP = '</script><img src=x onerror="window.hacked=1">$&' + "W" * 120
DESKTOP, UPRIGHT, SIDEWAYS = (1280, 720), (390, 800), (844, 330)
ALL_THAT_SHOWS = """async () => {
  await fogcast.draw();
  const pictures = [...document.querySelectorAll("canvas")].map((canvas) => canvas.toDataURL());
  const parts = [...document.body.children].filter((part) => part.tagName !== "SCRIPT");
  return [pictures, parts.map((part) => part.outerHTML)];
}"""


expect.set_options(timeout=20_000)  # for a busy machine


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("FOGCAST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("no chromium on PATH or in FOGCAST_CHROMIUM")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=[*quiet, "--disable-gpu"])


@pytest.fixture(scope="module")
def game(built_in):
    """One that begins quietly, and in which red later loses a piece."""
    for game in fogcast.simulate(built_in, 50, seed=11, workers=1):
        is_lost = (game.hexes[-1, built_in.rosters["red"].columns] == DESTROYED).any()
        if is_lost and game.stage[last_unseen_frame(built_in, game)] >= 3 and game.stage[game.shots[0, 0]] >= 6:
            return game
    raise AssertionError("the simulator gave no such game")


@pytest.fixture(scope="module")
def replay(built_in, game):
    return viewer_page(built_in, game, analyst(built_in))


@pytest.fixture(scope="module")
def tabs(browser):
    """A desktop's and a phone's, kept for all tests since each takes a second to start; and their faults."""
    faults, tabs = [], {touch: browser.new_page(has_touch=touch) for touch in (False, True)}
    for tab in tabs.values():
        tab.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on(
            "request",
            lambda asked: asked.is_navigation_request() or asked.url.startswith("blob:") or faults.append(asked.url),
        )
    return tabs, faults


@pytest.fixture
def show(tabs, tmp_path):
    """Opens a page; afterwards checks that it logged no error and asked for nothing."""
    (by_touch, faults), numbers = tabs, itertools.count()
    faults.clear()

    def open_page(html, address="", size=DESKTOP):
        path, page = tmp_path / f"page{next(numbers)}.html", by_touch[size in (UPRIGHT, SIDEWAYS)]
        path.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(path.as_uri() + address)
        page.wait_for_function("() => window.fogcast?.map.boxes && !fogcast.map.drawDue")
        return page

    yield open_page
    assert faults == []


def page_of(script, predictor=None):
    return viewer_page(script.scenario, script.game(), analyst(script.scenario, predictor))


def at(page, position):
    expect(page.locator("#status")).to_have_text(re.compile(rf"· {position}\b"))


def point_at(page, hex):
    x, y = page.evaluate("(hex) => fogcast.map.camera.toScreen(hex)", int(hex))
    return {"x": x, "y": y}


def last_unseen_frame(scenario, game):
    """Of red's, before any sighting or shot."""
    seen = observe(scenario, game, "red").seen.any(axis=1)
    return min(int(seen.argmax()), int(game.shots[0, 0])) - 1


def assert_twins_look_alike(show, scenario, game, html, frame):
    def tour(html, frame):
        page, sights = show(html, f"#frame={frame}&side=red&own=0"), []
        for key in ("1", "0", "ArrowLeft", "Shift+ArrowLeft", "v", "t"):
            page.keyboard.press(key)
            sights.append(page.evaluate(ALL_THAT_SHOWS))
        return sights

    twin, twin_frame = twin_of(scenario, game, "red", frame)
    assert twin_frame < frame
    tours = tour(html, frame), tour(viewer_page(scenario, twin, analyst(scenario)), twin_frame)
    assert [first == second for first, second in zip(*tours)] == [True] * 4 + [
        False
    ] * 2  # until hindsight is asked for


def test_a_sides_view_is_the_same_in_a_twin_game_with_other_hidden_moves_and_another_end(show, built_in, game, replay):
    assert_twins_look_alike(show, built_in, game, replay, last_unseen_frame(built_in, game))


def test_a_real_game_and_its_twin(show, aagws):
    scenario, game = aagws.scenario, aagws.game(aagws.ids()[1])
    html = viewer_page(scenario, game, analyst(scenario))
    assert len(html.encode()) < 1_000_000
    assert_twins_look_alike(show, scenario, game, html, 60)


def test_keys_and_the_address(show, built_in, game, replay):
    page, view = show(replay, "#truth=false"), observe(built_in, game, "red")
    third = int(np.argmax(game.stage == 3))
    presses = [("ArrowRight", 1), ("ArrowLeft", 0), ("ArrowLeft", 0), ("End", len(view.observations) - 1), ("Home", 0)]
    presses += [("Shift+ArrowRight", view.at_frame[np.argmax(game.stage == stage)]) for stage in (2, 3)]
    for key, step in presses:
        page.keyboard.press(key)
        at(page, f"step {step}")
    expect(page).to_have_url(re.compile(f"#step={view.at_frame[third]}&side=red$"))
    expect(page.locator("#result")).to_be_empty()
    page.keyboard.press("t")
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(re.compile(f"#frame={third - 1}&side=red&truth$"))
    page.reload()
    at(page, f"frame {third - 1}")
    expect(page.locator("#result")).to_have_text("drawn" if game.winner == "draw" else f"{game.winner} won")
    page.keyboard.press("b")
    expect(page.locator("#question")).to_have_text("Where blue thinks red is")
    page.keyboard.press("Space")
    page.wait_for_function(f"() => fogcast.state.frame > {third + 1}")
    page.keyboard.press("Space")
    expect(page.locator("#toggle")).to_have_text("Play")

    page.keyboard.press("Home")
    page.locator("#on").press("Space")
    at(page, "step 1")
    expect(page.locator("#toggle")).to_have_text("Play")
    page.keyboard.press("?")
    expect(page.locator("#help")).to_be_visible()


def test_key_moments_are_a_key_or_a_click_away(show, built_in, game, replay):
    page = show(replay)
    expect(page.locator("#moments button")).to_have_count(0)
    page.keyboard.press("m")
    expect(page.locator("#moments [aria-pressed=true]").first).to_be_visible()
    page.get_by_role("button", name="Review the whole game").click()
    page.locator("#moments button", has_text="Lost").first.click()
    red = game.hexes[:, built_in.rosters["red"].columns]
    at(page, f"step {observe(built_in, game, 'red').at_frame[(red == DESTROYED).any(axis=1).argmax()]}")
    expect(page.locator("#events .loss.red").first).to_contain_text("is destroyed at")
    page.keyboard.press("Home")
    page.keyboard.press("n")
    expect(page.locator("#events .surprise.now").first).to_contain_text("is sighted at")


def test_the_numbers_are_the_trackers(show, built_in, game, replay):
    view, tracker = observe(built_in, game, "blue"), Tracker(built_in, "blue", model="rules")
    frame = int(np.argmax(game.stage == 4))
    belief = [tracker.update(each) for each in view.observations[: view.at_frame[frame] + 1]][-1]
    page = show(replay, f"#frame={frame}&side=blue")
    expect(page.locator("#win")).to_have_text(f"blue’s win chance {tracker.win_chance():.0%}")  # noqa: RUF001
    expect(page.locator("#pieces .truth")).to_have_count(0)
    page.get_by_role("button", name="Truth").click()
    hidden = {name: piece for name, piece in belief.items() if not piece.seen}
    expect(page.locator("#pieces .truth")).to_have_count(len(hidden))
    assert len(hidden) > 2
    for name, piece in hidden.items():
        truth = built_in.board.unflat(game.hexes[frame, belief.roster.columns[belief.roster.index[name]]])
        ((row, col, chance),) = piece.top(1)
        shown = f"{chance:.1%}" if chance >= 0.01 else f"{chance:.2%}"
        listed = page.locator("#pieces button", has_text=name)
        expect(listed).to_contain_text(f"{shown} at ({row}, {col})truly at {truth}: rank {piece.rank(truth)},")
    page.locator("#play").hover(position=point_at(page, row * built_in.board.cols + col))
    expect(page.locator("#tip-title")).to_have_text(f"Hex ({row}, {col})")
    expect(page.locator("#tip-body div", has_text=name)).to_have_text(name + shown)
    page.keyboard.press("o")
    own = next(iter(belief.observation.own))
    place = belief.observation.own[own].hex
    page.locator("#play").hover(position=point_at(page, built_in.board.flat(place)))
    expect(page.locator("#tip-body div").first).to_have_text(f"{own} is seen{belief.exposure(own)[place]:.0%}")


def test_every_event_of_a_stage_is_listed_and_enemies_in_sight_are_contact(show):
    script = Script(duel()).stage(1).move(IFV, 8).stage(2).stage(3)
    for target in (TANK, MEN, IFV):
        script.fire(GUN, target, 0).fire(GUN, target, 0).fire(GUN, target, 3)
    page = show(page_of(script), "#step=999")
    expect(page.locator("#events li")).to_have_count(12)
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator("#events")).to_have_text("Nothing new. 1 enemy in sight.")
    expect(page.locator("#unrecorded")).to_be_hidden()
    expect(show(page_of(Script(duel()).stage(2).destroy(TANK)), "#step=9").locator("#unrecorded")).to_be_visible()


def crowd():
    """Thirty pieces a side on a long map. Red's are stacked in a corner, or stand side by side."""
    reds = [Piece(f"tank{number}", "red", "tank", (0, max(number - 24, 0))) for number in range(30)]
    blues = [Piece(f"{100 + number}", "blue", "truck", (3, 99)) for number in range(30)]
    scenario = Scenario("crowd", board_of(["." * 100] * 4), (*reds, *blues))
    weights = np.zeros((30, 400))
    weights[:, 399] = 1
    return page_of(Script(scenario).stage(1), Fixed(scenario, red=weights))


def test_a_crowd_is_legible_and_a_chosen_piece_comes_into_view(show):
    page = show(crowd(), size=(1000, 700))
    assert page.locator("#events").bounding_box()["y"] < 200
    expect(page.locator("#pieces button").nth(1)).to_contain_text("Tr1truck 100")
    page.locator("#play").click(position=point_at(page, 399))
    expect(page.locator("#tip-body div")).to_have_count(30)
    page.keyboard.press("Escape")

    page.evaluate("() => fogcast.map.steer(() => fogcast.map.camera.fit([0], 24))")
    boxes = page.evaluate("async () => { await fogcast.draw(); return fogcast.map.boxes; }")
    counters = [box for box in boxes if "hex" in box]
    assert len(counters) == 6 and len(boxes) > 9
    for box in counters:
        centre = point_at(page, box["hex"])
        assert (
            abs(box["x"] - centre["x"]) + box["width"] / 2 <= 12
            and abs(box["y"] - centre["y"]) + box["height"] / 2 <= 12
        )
    for a, b in itertools.combinations(boxes, 2):
        assert (
            abs(a["x"] - b["x"]) * 2 >= a["width"] + b["width"] or abs(a["y"] - b["y"]) * 2 >= a["height"] + b["height"]
        )

    page.keyboard.press("1")
    page.wait_for_function("() => fogcast.map.camera.shows(399) && !fogcast.map.camera.shows(0)")
    page.keyboard.press("o")
    page.wait_for_function("() => fogcast.map.camera.shows(0)")


@pytest.mark.parametrize("layout", LAYOUTS[1:3])
def test_a_paper_map_with_pieces_that_come_late_or_unannounced(show, layout):
    scenario = paper_map(layout)
    script = Script(scenario.joined_by(scenario.newcomer("blue", "stranger", "tank")))
    script.record.hexes[2:] = 9, WAITING, 19
    page = show(page_of(script.stage(2).move(4, 42)))
    expect(page.locator("#pieces")).to_contain_text("latearrives at stage 4")
    expect(page.locator("#pieces")).not_to_contain_text("stranger")
    expect(page.locator("#ground-key")).to_contain_text("rough")
    centres = np.array([list(point_at(page, hex).values()) for hex in (0, 1, 10, 53)])
    expected = scenario.board.centres[[0, 1, 10, 53]]
    np.testing.assert_allclose(
        centres - centres[0], (expected - expected[0]) * page.evaluate("fogcast.map.camera.scale"), atol=0.1
    )
    page.locator("#play").hover(position=point_at(page, 53))
    expect(page.locator("#tip")).to_contain_text(re.compile("Hex 0406.*rough", re.DOTALL))
    page.locator("#play").hover(position=point_at(page, 79))
    expect(page.locator("#tip")).to_be_hidden()
    page.keyboard.press("End")
    expect(page.locator("#pieces")).to_contain_text("strangerin sight at 0305")


def test_the_mouse_and_the_keyboard_pan_zoom_and_inspect(show, replay):
    page = show(replay)
    scale, x = page.evaluate("[fogcast.map.camera.scale, fogcast.map.camera.x]")
    page.mouse.move(500, 300)
    page.mouse.down()
    page.mouse.move(550, 300)
    page.mouse.up()
    page.keyboard.press("d")
    assert page.evaluate("fogcast.map.camera.x") == pytest.approx(x + 50 - 70)
    page.keyboard.press("+")
    assert page.evaluate("fogcast.map.camera.scale") == pytest.approx(1.3 * scale)
    page.keyboard.press("i")
    expect(page.locator("#tip")).to_be_visible()
    row, col = map(int, re.findall(r"\d+", page.locator("#tip-title").inner_text()))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#tip-title")).to_have_text(f"Hex ({row + 1}, {col + 1})")
    page.keyboard.press("Escape")
    expect(page.locator("#tip")).to_be_hidden()
    at(page, "step 0")


def assert_fits_a_phone(page, size):
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    assert page.locator("#map").bounding_box()["height"] >= 300
    boxes = page.evaluate("[...document.querySelectorAll('button')].map((each) => each.getBoundingClientRect())")
    assert min(min(box["width"], box["height"]) for box in boxes if box["width"]) >= 44


@pytest.mark.parametrize("size", [UPRIGHT, SIDEWAYS])
def test_a_phone_with_long_names_that_are_markup(show, size):
    scenario = duel(name=MARKUP)
    scenario = scenario.replace(
        pieces=(*scenario.pieces[:GUN], replace(scenario.pieces[GUN], name=MARKUP, kind=MARKUP))
    )
    game = Script(scenario).stage(2).fire(GUN, TANK, 3).game(MARKUP, red_player=MARKUP)
    page = show(viewer_page(scenario, game, analyst(scenario), [MARKUP]), "#step=9&piece=0&review", size)
    for part in ("#players", "#game", "#pieces", "#events", "#moments", "#model", "#counter-key"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert MARKUP in page.title() and page.locator("img").count() == 0 and page.evaluate("window.hacked") is None
    assert page.locator("header").bounding_box()["height"] < 100

    touch, top = page.context.new_cdp_session(page), page.locator("#map").bounding_box()["y"]
    for kind, points in (("touchStart", [150]), ("touchMove", [135]), ("touchMove", [120]), ("touchEnd", [])):
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": top + 160} for x in points]}
        )
    page.wait_for_function("() => fogcast.map.steered")
    expect(page.locator("#tip")).to_be_hidden()
    page.locator("#play").tap(position=point_at(page, 10))
    expect(page.locator("#tip-body")).to_contain_text(MARKUP)
    box, whole = (page.locator(part).bounding_box() for part in ("#tip", "#map"))
    assert box["width"] * box["height"] < whole["width"] * whole["height"] / 3
    assert_fits_a_phone(page, size)
    page.locator("#tip-close").tap()
    expect(page.locator("#tip")).to_be_hidden()


def test_the_scouting_page(show, small_games):
    player = next(iter(small_games.index.values()))["blue_player"]
    report = scouting_report(small_games, player) | {"player": MARKUP}
    page, blue = show(scout_page(small_games.scenario, report), size=UPRIGHT), report["sides"]["blue"]
    page.keyboard.press("b")
    expect(page.locator("#players")).to_contain_text(MARKUP)
    expect(page.locator("#summary")).to_have_text(f"As blue: {blue['summary']}")
    expect(page.locator("#openings button")).to_have_count(len(blue["openings"]))
    expect(page.locator("#games button").last).to_contain_text(blue["games"][-1]["id"])
    page.locator("#games button").last.tap()
    expect(page.locator("#map")).to_be_in_viewport()
    ends = {small_games.scenario.board.flat(route[-1]) for route in blue["games"][-1]["routes"].values()}
    assert {box["hex"] for box in page.evaluate("fogcast.map.boxes") if "hex" in box} == ends
    assert_fits_a_phone(page, UPRIGHT)
