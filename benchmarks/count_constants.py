"""How many tuned numbers the analyses hold: `python benchmarks/count_constants.py [PACKAGE_FOLDER]`.

A named constant is a module's upper-case name whose value holds a number. An inline one is any other decimal
number but 0, ½, 1, 2 and the tiny ones that guard a division. io/ and matching/ are left out.
"""

import ast
import sys
from collections import Counter
from pathlib import Path


def _numbers(node):
    constants = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
    return [value for value in constants if type(value) in (int, float)]


def counts(path):
    named = inline = 0
    for statement in ast.parse(path.read_text(encoding="utf-8")).body:
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        names = [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]
        if names and all(name.isupper() for name in names):
            named += len(names) * bool(_numbers(statement.value))
        else:
            inline += sum(type(n) is float and n > 1e-4 and n not in (0.5, 1, 2) for n in _numbers(statement))
    return Counter(named=named, inline=inline)


if __name__ == "__main__":
    root = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "gftmocap")
    packages = {}
    for path in sorted(root.rglob("*.py")):
        package = path.relative_to(root).parts[0] if path.parent != root else "(top)"
        if package not in ("io", "matching"):
            packages.setdefault(package, Counter()).update(counts(path))
    packages["all"] = sum(packages.values(), Counter())
    for package, found in packages.items():
        print(f"{package:12} {found['named']:4} named {found['inline']:4} inline")
