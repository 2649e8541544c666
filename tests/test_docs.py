"""The manual's code runs, its commands parse, and its links lead somewhere.

`python` and `jsonl` blocks always run. An `sh` block runs if `<!-- run -->` is above it, and a block under
`<!-- file: NAME -->` is written to that file first. `py` and `text` blocks need what a test does not have.
"""

import io
import json
import re
import shlex

import pytest
import typer

import fogcast
from fogcast.cli import app
from fogcast.engine.server import Engine
from fogcast.registry.settings import NETWORKS
from support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted((ROOT / "src").rglob("README.md"))]
BLOCK = re.compile(r"(?:<!-- (run|file: \S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)
ROOT_COMMAND = typer.main.get_command(app)


def parse(arguments):
    command = ROOT_COMMAND
    while hasattr(command, "commands"):
        command = command.commands[arguments.pop(0)]
    command.make_context("fogcast", arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for mark, language, code in BLOCK.findall(text):
        if mark.startswith("file"):
            (tmp_path / mark.split()[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, str(page), "exec"), names)
        elif language == "jsonl":
            Engine(fogcast.Tracker()).serve(io.BytesIO(code.encode()), replies := io.BytesIO())
            assert ["error" in json.loads(line) for line in replies.getvalue().splitlines()] == [False] * code.count(
                "\n"
            )
        elif language == "sh":
            for line in re.findall(r"^fogcast (.*)", code, re.MULTILINE):
                run(*shlex.split(line)) if mark else parse(shlex.split(line))
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from commands(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]


def test_every_option_and_setting_is_in_the_reference():
    reference = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    for name, command in commands(ROOT_COMMAND):
        (line,) = re.findall(rf"^\| `{name}[ `].*", reference, re.MULTILINE)
        assert set(re.findall(r"--[\w-]+", line)) == {
            each for option in command.params for each in option.opts if each.startswith("--")
        }
    models = (ROOT / "docs" / "models.md").read_text(encoding="utf-8")
    assert [key for kind, _, _ in NETWORKS.values() for key in kind.model_fields if f"`{key}`" not in models] == []
