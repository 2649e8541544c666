import ast
import importlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import fogcast
from fogcast import FogcastError, Scenario, Tracker
from fogcast.dataset import write_dataset
from fogcast.engine.server import Engine
from fogcast.workflows.bundling import write_bundle
from support import ROOT, run

MAP = {"ele_grade": 10, "map_data": [[{"elev": 0, "cond": 0, "roads": [0] * 6} for _ in range(30)] for _ in range(4)]}


def operator(id, color, hex, **more):
    about = {"type": 2, "sub_type": 0, "basic_speed": 36, "blood": 3, "value": 10, "observe_distance": {1: 2, 2: 4}}
    return {"obj_id": id, "color": color, "cur_hex": hex} | about | more


def setup_info(enemy_start=129):
    cities = [{"coord": 115, "value": 50}]
    operators = [operator(0, 0, 100), operator(30400, 1, enemy_start)]
    scenario = {"operators": operators, "time": {"cur_step": 0, "max_time": 600}, "cities": cities}
    return {"scenario": scenario, "basic_data": MAP, "faction": 0}


def tick(number, *operators, **more):
    return {"operators": list(operators), "passengers": [], "time": {"cur_step": number}, **more}


TICKS = [
    tick(0, operator(0, 0, 100)),
    tick(200, operator(0, 0, 110), operator(30400, 1, 114)),
    tick(230, operator(0, 0, 108), operator(1, 0, 108)),
    tick(330, operator(0, 0, 105), operator(1, 0, 108)),
]


@pytest.fixture(scope="module")
def replays(tmp_path_factory):
    """Two datasets of one scenario, which share two games, and one of another."""
    folder = tmp_path_factory.mktemp("replays")
    ours, another = (Scenario.from_miaosuan(MAP, setup_info(start)["scenario"]) for start in (129, 229))
    games = list(fogcast.simulate(ours, 6, seed=1, workers=1))
    parts = {"early": (ours, games[:4]), "late": (ours, games[2:]), "all": (ours, games)}
    parts["another"] = another, fogcast.simulate(another, 3, seed=1, workers=1)
    for name, (scenario, its_games) in parts.items():
        write_dataset(folder / name, scenario, its_games, "simulator")
    return folder


@pytest.fixture(scope="module")
def bot(replays, tmp_path_factory):
    """The `ai` package, with the example agent, imported."""
    folder = tmp_path_factory.mktemp("sdk")
    write_bundle(folder / "ai" / "fogcast", [replays / name for name in ("early", "another", "late")])
    shutil.copy(ROOT / "examples" / "miaosuan_agent.py", folder / "ai" / "agent.py")
    (folder / "ai" / "__init__.py").write_text("from .agent import Agent\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("ai")
    for name in [name for name in sys.modules if name.partition(".")[0] == "ai"]:
        del sys.modules[name]


def test_a_bundle_answers_as_the_package_does_with_the_replays_that_fit(bot, replays, caplog):
    for start, dataset, games in ((129, replays / "all", 6), (229, replays / "another", 3), (29, None, 0)):
        bundled = bot.fogcast.Tracker.from_miaosuan(setup_info(start))
        installed = Tracker.from_miaosuan(setup_info(start), replays=dataset)
        assert bundled.model.counted == installed.model.counted == games
        assert ("No replay is counted" in caplog.text) == (games == 0)
        for observation in TICKS:
            ours, theirs = bundled.update(observation), installed.update(observation)
            np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=1e-6)
            assert bundled.win_chance() == pytest.approx(installed.win_chance(), abs=1e-6)
            chances = [[action.probability for action in each.next_actions(3)] for each in (bundled, installed)]
            assert chances[0] == pytest.approx(chances[1], abs=1e-6)
    assert ours._repr_png_() is None


def test_a_bundle_is_the_cores_own_files_and_imports_only_what_a_bot_has(bot):
    folder = ROOT.joinpath(bot.fogcast.__file__).parent
    allowed = sys.stdlib_module_names | {"numpy", "scipy"}
    for file in folder.rglob("*.py"):
        if file != folder / "__init__.py":
            assert file.read_bytes() == (ROOT / "src" / "fogcast" / file.relative_to(folder)).read_bytes()
        for node in ast.walk(ast.parse(file.read_bytes(), feature_version=(3, 10))):
            if isinstance(node, ast.Import):
                assert {each.name.partition(".")[0] for each in node.names} <= allowed, file
            elif isinstance(node, ast.ImportFrom):
                assert node.level or node.module.partition(".")[0] in allowed, file
    assert (folder / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_the_example_agent_gives_the_platforms_orders(bot):
    agent, tank, cities = bot.Agent(), operator(0, 0, 112), [{"coord": 115, "value": 50, "flag": -1}]
    agent.setup(setup_info() | {"seat": 1})
    assert agent.step(tick(0, tank) | {"time": {"cur_step": 0, "stage": 1}}) == [{"actor": 1, "type": 333}]

    def orders(number, allowed, *enemies):
        return agent.step(tick(number, tank, *enemies, cities=cities, valid_actions={"0": allowed}))

    assert orders(1, {"1": None}) == [{"actor": 1, "obj_id": 0, "type": 1, "move_path": [113, 114, 115]}]
    assert orders(2, {8: [{"weapon_id": 72}]}) == [{"actor": 1, "obj_id": 0, "type": 8, "jm_pos": 129, "weapon_id": 72}]
    shots = [{"target_obj_id": 30400, "weapon_id": weapon, "attack_level": weapon - 30} for weapon in (36, 37)]
    assert orders(300, {1: None, 2: shots}, operator(30400, 1, 116))[0]["weapon_id"] == 37
    agent.reset()
    assert agent.tracker is None


def test_the_engine_takes_setup_info_for_each_game():
    engine, tracker = Engine(Tracker(model="rules")), Tracker.from_miaosuan(setup_info(), model="rules")

    def ask(**request):
        return engine.answer(json.dumps(request).encode())

    for game, faction in enumerate((0, 1)):
        assert ask(op="new", game=game, miaosuan=setup_info() | {"faction": faction})["ok"]
    assert engine.games[0].tracker.scenario is engine.games[1].tracker.scenario
    assert list(ask(op="forecast", game=1)["pieces"]) == ["0"]
    for observation in TICKS:
        reply = ask(op="observe", game=0, miaosuan=observation, numbered=True)
        assert reply["pieces"]["30400"]["top"] == tracker.update(observation).numbered()[30400].top()
    assert ask(op="new", side="blue", miaosuan=setup_info())["field"] == "side"


def test_only_an_earlier_bundle_is_ever_replaced(tmp_path, replays):
    out = tmp_path / "ai" / "fogcast"
    assert "from .fogcast import Tracker" in run("bundle", "--out", out, "--replays", replays / "early").stdout
    (counts,) = set(out.glob("data/*")) - {out / "data" / "general.npz"}
    (out / "mine.py").write_text("precious")
    refused = [(out, "mine.py"), (out.parent, "not a bundle"), (out / "mine.py", "name"), (tmp_path / "a-b", "name")]
    for place, reason in refused:
        with pytest.raises(FogcastError, match=reason):
            write_bundle(place, force=True)
    (out / "mine.py").rename(out.parent / "mine.py")
    with pytest.raises(FogcastError, match="--force"):
        write_bundle(out)
    with pytest.raises(FogcastError):
        write_bundle(out, [tmp_path / "nowhere"], force=True)
    assert counts.exists()
    write_bundle(out, force=True)
    assert not counts.exists() and sorted(path.name for path in out.parent.iterdir()) == ["fogcast", "mine.py"]


def test_a_run_is_bundled_for_its_own_scenario(tmp_path):
    run_folder, dataset = (ROOT / "tests" / "data" / "v1" / name for name in ("belief", "dataset"))
    for model, reason in ((run_folder, "--replays"), (run_folder.with_name("cnn-gru"), "none of"), ("uniform", "none")):
        with pytest.raises(FogcastError, match=reason):
            write_bundle(tmp_path / "tuned", model=str(model))
    write_bundle(tmp_path / "tuned", [dataset], str(run_folder))
    check = (
        "import sys, fogcast, tuned; from fogcast.game import Scenario;"
        "installed = fogcast.Tracker(sys.argv[1], model=sys.argv[2]); tuned.live.bundled.Scenario = Scenario;"
        "bundled = tuned.Tracker(installed.scenario); observation = {'stage': 5, 'own': {}};"
        "assert (bundled.update(observation).probabilities == installed.update(observation).probabilities).all()"
    )
    subprocess.run([sys.executable, "-c", check, dataset, run_folder], cwd=tmp_path, check=True)
