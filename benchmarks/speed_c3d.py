"""Speed of reading C3D, TRC and plain tables, and of writing. The peers only parse; we also make joints.

Run by itself, this ends with a comparison over every C3D file of the corpus; `corpus` gives that alone.
"""

import contextlib
import sys
import time
import timeit

import ezc3d
import numpy as np
import pandas as pd
from harness import SCRATCH, Case, command, corpus, main

import gftmocap as gm

FILES = {
    "tiny: 11 markers, 2.5 s": "c3dorg/s27_kyowa.c3d",
    "markers only: 41, 2.6 s": "cmu/07_01.c3d",
    "clinical: 286 points and force plates, 2.5 s": "biomechzoo/hc003b_straight.c3d",
    "treadmill: 35 markers, 60 s": "gaitkit/vanderzee_treadmill.c3d",
}


def repeated(path, times):
    """A C3D file whose frames are there several times over."""
    content = path.read_bytes()
    points, analogs, first, last, *_, start = np.frombuffer(content, "<u2", 8, 2).tolist()
    offset, frames = 512 * (start - 1), last - first + 1
    header = bytearray(content[:offset])
    header[8:10] = ((first + times * frames - 1) % 2**16).to_bytes(2, "little")
    copy = SCRATCH / f"{times}_times.c3d"
    copy.write_bytes(header + content[offset : offset + frames * 2 * (4 * points + analogs)] * times)
    return copy


def cases():
    for size, file in FILES.items():
        path = corpus() / "c3d" / file
        peers = {"ezc3d": lambda path=path: ezc3d.c3d(str(path))}
        yield Case("read C3D", size, lambda path=path: gm.read(path), peers, target=0.77)
    longest = repeated(path, 10)
    yield Case("read C3D", "the same, ten times as long", lambda: gm.read(longest))

    walks = {"6 s": gm.synthetic.walk(), "10 min": gm.synthetic.walk(duration_s=600)}
    for size, walk in walks.items():
        for kind in ("csv", "trc", "npz"):
            path = gm.write(walk, SCRATCH / f"{size}.{kind}")
            table = pd.DataFrame(walk.positions.reshape(walk.n_frames, -1))
            layout = {"sep": "\t", "skiprows": 6, "header": None} if kind == "trc" else {}
            readers = {"pandas": lambda path=path, layout=layout: pd.read_csv(path, **layout)}
            writers = {"pandas": lambda table=table: table.to_csv(SCRATCH / "peer.csv", float_format="%.9f")}
            if kind == "npz":
                readers = writers = {}
            target = 0.8 if readers and size == "10 min" else None
            yield Case(f"read {kind}", size, lambda path=path: gm.read(path), readers, target)
            yield Case(f"write {kind}", size, lambda walk=walk, path=path: gm.write(walk, path), writers)

    for size, source in {
        "one C3D file": "cmu/07_01.c3d",
        "4 treadmill and overground files": "gaitkit",
    }.items():
        yield Case("gftmocap convert", size, command("convert", corpus() / "c3d" / source, "--overwrite"))


def whole_corpus():
    """Our processor time over bare ezc3d's, for each file that both read."""
    times = {}
    for path in sorted(corpus().glob("c3d/*/*.c3d")):
        with contextlib.suppress(gm.MotionError, OSError, RuntimeError):  # ezc3d refuses the MIPS byte order
            readers = (lambda path=path: gm.read(path), lambda path=path: ezc3d.c3d(str(path)))
            turns = [[timeit.timeit(r, timer=time.process_time, number=1) for r in readers] for _ in range(5)]
            times[path.name] = np.min(turns, axis=0)
    ours, theirs = np.transpose(list(times.values()))
    ratios = pd.Series(ours / theirs, index=list(times))
    print(
        f"\nReading {len(times)} C3D files takes {ratios.median():.2f}× bare ezc3d's time at the median, "
        f"{ratios.max():.2f}× at worst and {ours.sum() / theirs.sum():.2f}× in all. Over 1.3×:"
    )
    for name, ratio in ratios[ratios > 1.3].items():
        print(f"  {name}: {ratio:.2f}×, {1000 * times[name][0]:.1f} ms against {1000 * times[name][1]:.1f}")


if __name__ == "__main__":
    if sys.argv[1:] != ["corpus"]:
        main(cases)
    if sys.argv[1:] in ([], ["corpus"]):
        whole_corpus()
