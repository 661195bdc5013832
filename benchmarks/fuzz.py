"""Coverage-guided fuzzing of the parsers and the model loader. Needs atheris; it is no part of the tests.

    python benchmarks/fuzz.py TARGET [FOLDER] [libFuzzer options, such as -max_total_time=600]

A finding is anything but a result or a MotionError, a warning included, or 5 s, or 1 GB. Its input is saved
as crash-* in the working folder; give that file in place of FOLDER to run it again. FOLDER keeps the
inputs that reached new code, so that a later run starts from them.
"""

import contextlib
import copy
import io
import logging
import random
import re
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import atheris
import numpy as np

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))  # the seeds are the tests' samples

with atheris.instrument_imports(include=["gftmocap"]):
    import gftmocap as gm
    from gftmocap.archive import read_archive, write_archive
    from gftmocap.io.tabular import long_files
    from gftmocap.models import FORMAT_VERSION
    from tests.io import exporters, laboratory, layouts

SCRATCH = tempfile.TemporaryDirectory(prefix="gftmocap-fuzz-")
FOLDER = Path(SCRATCH.name)


def amc():
    asf, text, _ = layouts.acclaim(frames=2)
    layouts.saved(FOLDER, "skeleton.asf", asf)
    return [text], gm.read


def asf():
    text, motion, _ = layouts.acclaim(frames=2)
    path = layouts.saved(FOLDER, "take.amc", motion)
    return [text], lambda skeleton: gm.read(path, skeleton=skeleton)


def bvh():
    return [layouts.bvh(frames=2, positions=kind)[0] for kind in (None, "absolute")], gm.read


def kinect():
    two = layouts.body(2)
    crowded = [
        layouts.ntu_text([list(two), [], [two[0]]]),
        layouts.rows([layouts.beside(two, 2.0).ravel()], ","),
    ]
    return [text for text, *_ in layouts.kinect_texts(3).values()] + crowded, gm.read


def manifest():
    layouts.saved(FOLDER, "joints_s01.txt", layouts.kinect_texts(3)["utkinect"][0])
    sheet = (
        'Title\nPath;subject;score;rate;start_s;end_s;correct;n\njoints_s01.txt;007;4,5;30;0;1;yes;"1.250"\n'
    )
    return [sheet, sheet.replace(";", ","), "s01\nwalk: 190 192\ncarry: NaN NaN\n"], gm.read_many


def marked():
    return laboratory.z_up_mm(laboratory.skin_markers(laboratory.walker(duration_s=0.04), arms=False))


def c3d():
    events = laboratory.event_parameters(("Foot Off", "Left", 0.02, "Ana"))
    prefixed = {f"Ana:{label}": path for label, path in marked().items()}
    kinds = [
        {"points": prefixed, "parameters": events, "analog": 2},
        {"points": marked(), "processor": laboratory.DEC, "scale": 0.1, "header_events": [("LHS", 0.02)]},
        {"points": marked(), "processor": laboratory.MIPS, "poses": marked()},
    ]
    return [laboratory.write_c3d(FOLDER / "seed", start=5, **kind).read_bytes() for kind in kinds], gm.read


def exports():
    nexus = laboratory.nexus_csv(marked(), [("", "Left", "Foot Off", 2.02), ("", "General", "Go", 2)])
    return [
        nexus,
        laboratory.qualisys_tsv(marked(), [("LHS", 2.02), ("HS", 2)]),
        *samples(".csv", ".tsv"),
    ], with_rate


def tables():
    """Plain tables and TRC files. Half of the inputs are read as if they were long."""
    walk = gm.synthetic.walk().crop(0.25, 0.4).select(gm.skeleton.LOWER_BODY_JOINTS)
    long_files._HEAD_LINES, long_files._TAIL_BYTES = 8, 700

    def read(path):
        long_files.LONG_BYTES = path.stat().st_size % 2 * 2**30
        return gm.read(path)

    return [gm.write(walk, FOLDER / f"seed.{suffix}").read_bytes() for suffix in ("csv", "trc")], read


def samples(*suffixes):
    """The tests' sample of each layout with one of these suffixes."""
    body = laboratory.walker(duration_s=0.08)
    return [layout.content(body) for name, layout in exporters.LAYOUTS.items() if name.endswith(suffixes)]


def with_rate(path):
    """With and without the options that say what a file's numbers are."""
    extra = [
        {},
        {},
        {"joints": "coco"},
        {"joints": "coco", "height": 1.7, "aspect": 1.5},
        {"own_points": True},
    ]
    return gm.read(path, rate=50, **extra[path.stat().st_size % len(extra)])


def json():
    return samples(".json"), with_rate


def mvnx():
    return samples(".mvnx"), gm.read


def arrays():
    return samples(".npy", ".npz", ".mat"), lambda path: gm.read(path, joints="coco", rate=50)


def xlsx():
    """Changed bytes seldom pass an archive's checksums, so an input is the XML of one sheet."""
    (whole,) = samples(".xlsx")
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def read(path):
        if not (data := path.read_bytes()).startswith(b"PK"):
            with zipfile.ZipFile(path, "w") as archive:
                for name, part in (parts | {"xl/worksheets/sheet2.xml": data}).items():
                    archive.writestr(name, part)
        return gm.read(path)

    return [whole, parts["xl/worksheets/sheet2.xml"]], read


def markers():
    walk = laboratory.write_c3d(FOLDER / "walk.c3d", marked(), header_events=[("EVT1", 0.02)])
    seeds = [
        'left_knee = ["LKNE", "LTHI"]\nright_toe = "RHEE"\n',
        "landmark;label\nleft_hip;LASI\nleft_off;EVT1\n",
    ]
    return seeds, lambda path: gm.read(walk, markers=path)


ODD_VALUES = [None, True, 0, -1, 1, 2, 10**6, 0.5, 1e300, np.nan, np.inf, "", "x", [], [0], ["x"], [[]], {}]
ODD_ARRAYS = [
    *(lambda a: a[:0], lambda a: a[1:], lambda a: a[..., 1:], lambda a: a[None], np.ravel, np.zeros_like),
    *(
        lambda a: a.astype(str),
        lambda a: a.astype(int),
        lambda a: a * np.nan,
        lambda a: -1 - a,
        lambda a: 99 * a,
    ),
]


def places(tree):
    """Every (container, key) in a tree, with long lists cut short."""
    keys = list(tree) if isinstance(tree, dict) else range(len(tree))[:3] if isinstance(tree, list) else []
    return [place for key in keys for place in [(tree, key), *places(tree[key])]]


def model():
    """Changed bytes seldom pass an archive's checksums, so other inputs name a sound file and edits to it."""
    files = sorted([*ROOT.glob("data/model_*.npz"), *ROOT.glob("data/quality_*.npz")])

    def load(path):
        if (data := path.read_bytes()[:10]) and not zipfile.is_zipfile(path):
            version, state = read_archive(files[data[0] % len(files)], "model", FORMAT_VERSION)
            for high, low, kind in zip(data[1::3], data[2::3], data[3::3], strict=False):
                container, key = (every := places(state))[(256 * high + low) % len(every)]
                if isinstance(container[key], np.ndarray) and kind >= 128:
                    with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
                        container[key] = ODD_ARRAYS[kind % len(ODD_ARRAYS)](container[key])
                else:
                    container[key] = copy.deepcopy(ODD_VALUES[kind % len(ODD_VALUES)])
            write_archive(path, "model", version, state)
        return gm.load(path)

    edits = [bytes([number, 0, 40, 200]) for number in range(len(files))]
    return [*edits, min((file.read_bytes() for file in files), key=len)], load


def graph():
    gm.spectral.write_graph(gm.skeleton_graph("natural"), FOLDER / "seed.graphml")
    listed = "Title\nsource;target;weight\nLeft knee;left_hip;0,5\nleft_hip;pelvis # a comment\n"
    return [
        listed,
        "head neck {'weight': 2}\n",
        (FOLDER / "seed.graphml").read_bytes(),
    ], gm.spectral.read_graph


def frames():
    def read(path):
        lines = io.StringIO(path.read_bytes().decode(errors="replace"))
        return list(gm.io.read_frames(lines)[1])

    texts = layouts.kinect_texts(2)
    return [written("csv"), texts["seconds"][0], texts["kimore"][0]], read


def written(suffix):
    return gm.write(gm.synthetic.walk().crop(0.25, 0.3), FOLDER / f"seed.{suffix}").read_bytes()


def npz():
    return [written("npz")], gm.read


# Each target gives its seeds, as text or bytes, and the function that reads a file.
TARGETS = {
    target.__name__: target
    for target in (amc, asf, bvh, c3d, exports, kinect, manifest, markers, model, graph, frames)
}
TARGETS |= {target.__name__: target for target in (tables, json, mvnx, arrays, xlsx, npz)}


ODD_WORDS = [
    *(b"", b"0", b"-1", b"1", b"2", b"0.5", b"1,5", b"99999999999999999999", b"1e308", b"-1e30", b"1e-320"),
    *(b"nan", b"inf", b'"', b"#", b"\n", b"\t", b",", b";", b"\0", "²".encode(), "−٣".encode()),
]


def mutate(data, max_size, seed):
    """Half of the changes are libFuzzer's own, to bytes. The others change a whole word, number or line."""
    rng = random.Random(seed)
    if rng.random() < 0.5 or not data:
        return atheris.Mutate(data, max_size)
    unit = rng.choice([rb"[\w.+-]+", rb"[\w.+-]+", rb"[^\n]*\n"])
    if not (parts := list(re.finditer(unit, data))):
        return data
    part, other = rng.choice(parts[: rng.choice([40, None])]), rng.choice(parts)[0]  # favour the header
    new = rng.choice([rng.choice(ODD_WORDS), rng.choice(ODD_WORDS), other, part[0] + other])
    if rng.random() < 0.1:
        return data.replace(part[0], new)[:max_size]
    return (data[: part.start()] + new + data[part.end() :])[:max_size]


def main(target, *options):
    with atheris.instrument_imports(include=["gftmocap"]):
        seeds, read = TARGETS[target]()
        (FOLDER / "seeds").mkdir()
        for number, seed in enumerate(seeds):
            (path := FOLDER / "seeds" / str(number)).write_bytes(
                seed.encode() if isinstance(seed, str) else seed
            )
            read_one(read, path.read_bytes())  # which also imports the parser while imports are instrumented
    logging.disable(logging.WARNING)
    inputs = [] if any(Path(option).is_file() for option in options) else [str(FOLDER / "seeds")]
    arguments = [sys.argv[0], "-timeout=5", "-rss_limit_mb=1000", "-len_control=0", *options, *inputs]
    atheris.Setup(arguments, lambda data: read_one(read, data), custom_mutator=mutate)
    atheris.Fuzz()


def read_one(read, data):
    (FOLDER / "input").write_bytes(data)
    with warnings.catch_warnings(action="error"), contextlib.suppress(gm.MotionError):
        read(FOLDER / "input")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    main(*sys.argv[1:])
