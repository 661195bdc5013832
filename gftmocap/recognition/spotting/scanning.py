"""Candidate spans for a model that was trained on clips alone: where the matcher finds its examples."""

from __future__ import annotations

import numpy as np

from gftmocap.features.clips import SAMPLES, clip_times, mirror_clips
from gftmocap.features.uncut import Spans, Uncut, frame_descriptors
from gftmocap.matching import Chain, Scan, TripletMatcher
from gftmocap.motion import Array
from gftmocap.preprocess import sample_at
from gftmocap.recognition.classifying.spectral_method import SpectralMethod
from gftmocap.recognition.spotting.spans import OVERLAP

# A model has a node for every third frame, so it matches from three times as fast to nearly three as slow.
_FRAMES_PER_NODE = 3
_SCANNER = TripletMatcher(window=3 * _FRAMES_PER_NODE - 1, time_weight=0.03, shape_weight=0)
_SCANNED_PER_CLASS = 10
_MOST_ENERGY = 2.2  # per node; spans beyond it are not worth judging


def scanned_spans(method: SpectralMethod, recording: Uncut, *, mirror: bool) -> Spans:
    """The spans on which some class's examples match best."""
    views, count = method.metric.views, len(recording.frames)
    descriptors, spans = frame_descriptors(views, recording.frames), []
    scenes: dict[int, Chain] = {}
    for label in range(method.labels.max() + 1):
        examples = method.clips[method.labels == label]
        examples = examples[:: -(-len(examples) // _SCANNED_PER_CLASS)]
        energies, starts = np.full(count, np.inf), np.full(count, -1)
        either = mirror and not method.classifier.sided[method.labels == label].any()
        for clip in [*examples, *mirror_clips(examples, method.joints)] if either else examples:
            frames = np.maximum.accumulate(clip_times(clip) - clip_times(clip)[0]) * recording.rate
            step = 2 ** round(np.log2(max(frames[-1] / SAMPLES, 1)))  # a slow action needs fewer frames
            if step not in scenes:
                scenes[step] = _chain(descriptors[::step], 1.0)
            at = np.linspace(0, frames[-1], max(3, round(frames[-1] / step / _FRAMES_PER_NODE) + 1))
            nodes = sample_at(frame_descriptors(views, clip), np.interp(at, frames, np.arange(SAMPLES)))
            scan = _SCANNER.scan(_chain(nodes, at[1] / step), scenes[step])
            better = scan.energies / len(at) < energies[::step]
            energies[::step][better] = scan.energies[better] / len(at)
            starts[::step][better] = scan.starts[better] * step
        found = Scan(energies, starts).occurrences(max_energy=_MOST_ENERGY, max_overlap=OVERLAP)
        spans += [(start, end) for start, end, _ in found]
    distinct = np.unique(np.array(spans, dtype=np.intp).reshape(-1, 2), axis=0)
    return np.asarray(distinct[recording.usable(distinct)])


def _chain(descriptors: Array, step: float) -> Chain:
    return Chain(descriptors, np.empty((len(descriptors), 0, 3)), step * np.arange(len(descriptors)))
