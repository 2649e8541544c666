"""Small maps, scenarios and replays in Miaosuan's formats."""

import json
import zipfile

OPEN = {"elev": 40, "cond": 0, "roads": [0] * 6, "rivers": [0] * 6}
TANK, IFV, INFANTRY, ARTILLERY, UNMANNED, DRONE, HELICOPTER, MUNITION, TRANSPORT, SCOUT = range(10)
TYPES = {INFANTRY: 1, 16: 1, DRONE: 3, HELICOPTER: 3, MUNITION: 3, TRANSPORT: 3, 11: 4, 12: 4, 20: 4}


def flat_map(rows=4, cols=70, **cells):
    """`cells` such as `h105={"cond": 2}` change hexes by their number."""
    data = [[OPEN | cells.get(f"h{row * 100 + col}", {}) for col in range(cols)] for row in range(rows)]
    return {"ele_grade": 20, "map_data": data}


def operator(obj_id, color, cur_hex, sub_type=TANK, blood=3, **more):
    fields = {"obj_id": obj_id, "color": color, "cur_hex": cur_hex, "sub_type": sub_type, "blood": blood}
    return fields | {"type": TYPES.get(sub_type, 2), "name": "坦克"} | more


def frame(tick, *operators, passengers=(), blue_remain=None, **more):
    scores = {} if blue_remain is None else {"scores": {"blue_remain": blue_remain}}
    return {"operators": list(operators), "passengers": list(passengers), "time": {"cur_step": tick}} | scores | more


def shot(shooter, target, damage, type="直瞄射击", **more):
    return {"att_obj_id": shooter, "target_obj_id": target, "damage": damage, "type": type} | more


def write_replay(path, frames, one_file=True, encoding="gbk", indent=None):
    """With the map beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parent / "basic.json").write_text(json.dumps(flat_map()))
    members = {"game.json": frames} if one_file else {f"game/{n}": each for n, each in reversed([*enumerate(frames)])}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content, ensure_ascii=False, indent=indent).encode(encoding))
    return path
