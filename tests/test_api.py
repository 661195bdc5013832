"""The public names: the released ones stay, a new one needs a guide, and those in use are documented."""

import dataclasses
import inspect
import re
from operator import attrgetter
from pathlib import Path

import pytest

import gftmocap as gm

ROOT = Path(__file__).parents[1]
PAGES = [page for page in (ROOT / "docs").rglob("*.md") if page.name not in ("api.md", "architecture.md")]
GUIDES = "\n".join(
    path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *PAGES, *(ROOT / "examples").glob("*.py")]
)
RELEASED = {
    path: arguments
    for path, *arguments in map(str.split, (ROOT / "tests/released_api.txt").read_text().splitlines()[1:])
}
PACKAGES = sorted(stub.parent.name for stub in (ROOT / "gftmocap").glob("*/__init__.pyi"))


def exported(package=""):
    stub = (ROOT / "gftmocap" / package / "__init__.pyi").read_text()
    return [f"{package}.{name}".lstrip(".") for name in re.findall(r"from \.\S+ import \w+ as (\w+)", stub)]


def in_a_guide(path):
    """Reached from `gm`, or in code type under a name that is no plain word."""
    name = path.rpartition(".")[2]
    plain = re.fullmatch("[a-z]+", name)
    return re.search(rf"\bgm\.{re.escape(path)}\b" + ("" if plain else rf"|`{name}[`(.]"), GUIDES)


TOP_LEVEL = exported()
PUBLIC = [path for package in PACKAGES for path in exported(package)]
IN_MODULES = set(re.findall(r"\bgm\.((?:files|parallel|skeleton)\.\w+)", GUIDES))


def found(path):
    return attrgetter(path)(gm)


def is_result(item):
    """A class that users receive and do not build."""
    return inspect.isclass(item) and not re.search(rf"\b{item.__name__}\(", GUIDES)


def arguments_of(item):
    if inspect.isclass(item) and issubclass(item, Exception):
        return []
    return [name for name in inspect.signature(item).parameters if name not in ("self", "cls")]


def gives(item):
    """The annotations of what a function returns, or of a class's fields, properties and methods' results."""
    if inspect.isclass(item):
        members = [member for name, member in vars(item).items() if not name.startswith("_")]
        inner = [getattr(member, "fget", getattr(member, "func", member)) for member in members]
        return [
            *map(str, inspect.get_annotations(item).values()),
            *(text for m in inner for text in gives(m)),
        ]
    return [str(item.__annotations__.get("return"))] if inspect.isfunction(item) else []


def test_the_released_names_and_arguments_remain():
    lost = []
    for path, arguments in RELEASED.items():
        owner, _, name = path.rpartition(".")
        holder = found(owner) if owner else gm
        fields = [f.name for f in dataclasses.fields(holder)] if dataclasses.is_dataclass(holder) else []
        if not hasattr(holder, name) and name not in fields:
            lost.append(path)
        elif arguments:
            by_position = arguments[: arguments.index("*")] if "*" in arguments else arguments
            now = arguments_of(found(path))
            if now[: len(by_position)] != by_position or not set(arguments) <= {"*", *now}:
                lost.append(f"{path}{tuple(arguments)}")
    assert not lost


@pytest.mark.parametrize("package", PACKAGES)
def test_a_new_name_is_public_only_if_a_guide_uses_it_or_receives_it(package):
    top = {path.rpartition(".")[2] for path in TOP_LEVEL}
    used = [path for path in PUBLIC if path in RELEASED or in_a_guide(path) or path.split(".")[1] in top]
    returned = " ".join(annotation for path in used for annotation in gives(found(path)))
    unused = [path for path in exported(package) if path not in used]
    needless = " ".join(path for path in unused if not re.search(rf"\b{path.split('.')[1]}\b", returned))
    assert not needless


@pytest.mark.parametrize("path", sorted({*TOP_LEVEL, *filter(in_a_guide, PUBLIC), *IN_MODULES}))
def test_a_name_in_use_has_an_example_and_explains_each_argument(path):
    item = found(path)
    if not (inspect.isfunction(item) or inspect.isclass(item)) or (path not in TOP_LEVEL and is_result(item)):
        assert item.__doc__
        return
    text = f"{inspect.getdoc(item)}\n{inspect.getdoc(item.__init__) if inspect.isclass(item) else ''}"
    sections = " ".join(re.findall(r"^(?:Args|Attributes):((?:\n+ .*)+)", text, re.MULTILINE))
    explained = re.findall(r"\w+", " ".join(re.findall(r"^ {4}(\S[^:\n]*):", sections, re.MULTILINE)))
    missing = [name for name in arguments_of(item) if name not in explained]
    if not re.search(r"^Examples:\n(.*\n)*? +>>> ", text, re.MULTILINE):
        missing.append("an example")
    assert not missing
