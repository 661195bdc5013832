"""One repetition as the references do it: a mean path with a band of normal variation."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from gftmocap.features.directions import emphasis, joint_angles, mirrored, moves
from gftmocap.features.repetitions import BLUR_FRAMES, Repetition
from gftmocap.matching.cycles import some_of
from gftmocap.motion import Array
from gftmocap.preprocess.filters import blur
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.form import swings
from gftmocap.quality.movement.angles import differences
from gftmocap.vectors import Mask, unit

TOLERANCE_DEG = 3.0
"""A deviation counts in full while the references differ from each other by much less than this."""

SPREADS = 2.5
"""What lies this many standard deviations from the references is outside their band."""

IDLE = 0.15
"""A limb with less `involvement` than this is at rest."""

_POOLED = 40  # about so many single repetitions give the variation of an angle


def spread(values: Array) -> Array:
    """The standard deviation, along the first axis, to expect of one more example; 0 for a single one."""
    scatter: Array = np.sqrt(np.pi / 2) * np.abs(values - np.median(values, axis=0)).mean(axis=0)
    return np.asarray(scatter * _one_more(len(values)) ** 0.5)


def _one_more(count: int) -> float:
    return (count + 1) / max(count - 1, 1)


class Example(NamedTuple):
    """One reference recording: its typical repetition with that one's measures, and all of them."""

    typical: Repetition
    measures: limbs.LimbMeasures
    repetitions: list[Repetition]
    levelled: bool

    def mirror(self) -> Example:
        """The same on the other side."""
        measures = limbs.LimbMeasures(*(values[limbs.OTHER_SIDE] for values in self.measures))
        return Example(self.typical.mirror(), measures, [r.mirror() for r in self.repetitions], self.levelled)


@dataclass(frozen=True, eq=False)
class Template:
    """What some examples have in common, and how they vary."""

    examples: tuple[Example, ...]

    def without(self, rows: set[int]) -> Template:
        """The template of the other examples. It keeps their angles, whose spread hardly needs the mean."""
        others = [row not in rows for row in range(len(self.examples))]
        fewer = Template(tuple(compress(self.examples, others)))
        vars(fewer)["_angle_offsets"] = list(compress(self._angle_offsets, others))
        return fewer

    @cached_property
    def members(self) -> Array:
        """(examples, nodes, segments, 3), each one's typical repetition."""
        return np.array([example.typical.directions for example in self.examples])

    @cached_property
    def nodes(self) -> Array:
        """(nodes, segments, 3), the mean directions."""
        return unit(self.members.sum(axis=0))

    @cached_property
    def times(self) -> Array:
        """(nodes,), mean seconds from the start."""
        return np.append(0, np.cumsum(np.mean([e.typical.steps_s for e in self.examples], axis=0)))

    @cached_property
    def measures(self) -> limbs.LimbMeasures:
        """The examples' measures, as arrays (examples, limbs)."""
        return limbs.LimbMeasures(*np.array([example.measures for example in self.examples]).swapaxes(0, 1))

    @cached_property
    def shake(self) -> Array:
        """(segments,), how much an example typically shakes."""
        return np.asarray(np.median([example.typical.shake for example in self.examples], axis=0))

    @cached_property
    def tremor(self) -> tuple[Array, Array]:
        """(segments,), how much an example typically shakes throughout, and the `spread` of that."""
        tremors = np.array([example.typical.tremor for example in self.examples])
        return np.median(tremors, axis=0), spread(tremors)

    @cached_property
    def seen(self) -> Mask:
        """(nodes, segments), what any example shows."""
        return np.asarray(np.any([example.typical.seen for example in self.examples], axis=0))

    @cached_property
    def error(self) -> Array:
        """(segments,), the square degrees within which the nodes are unknown, by shake and by chance."""
        chance = np.mean([example.typical.error for example in self.examples], axis=0) / len(self.examples)
        return np.asarray(self.shake**2 + chance)

    @cached_property
    def stretch(self) -> Array:
        """(segments,), how much an example's bones typically change in length."""
        return np.asarray(np.median([example.typical.stretch for example in self.examples], axis=0))

    @property
    def levelled(self) -> bool:
        """Whether every example stood."""
        return all(example.levelled for example in self.examples)

    @cached_property
    def weights(self) -> Array:
        """(segments,), adding up to 1: the long ones that move."""
        return emphasis(self.nodes.var(axis=0).sum(axis=-1))

    @cached_property
    def one_sided(self) -> bool:
        """Whether the movement and its mirror image go to clearly different poses."""
        poses, others = (moves(nodes).reshape(len(nodes), -1) for nodes in (self.nodes, mirrored(self.nodes)))
        apart = ((poses[:, None] - others) ** 2).sum(axis=-1).min(axis=1)
        return bool(apart.sum() > IDLE * (poses**2).sum() + 1e-3)

    @cached_property
    def shares(self) -> tuple[Array, Array]:
        """For each limb, 0 to 1: how far the exercise moves it, and how far it moves it and its twin."""
        alone = limbs.involvement(self.nodes.var(axis=0).sum(axis=-1))
        return alone, np.minimum(alone, alone[limbs.OTHER_SIDE])

    @cached_property
    def used(self) -> Mask:
        """The limbs that the exercise moves or must hold still. In an arm exercise one may sit or stand."""
        alone = self.shares[0]
        return np.asarray(~limbs.LEGS | (alone[limbs.LEGS].max() >= IDLE) | (alone.max() < 1))

    @cached_property
    def leeway(self) -> Array:
        """The factor that widens each limb's band: what a resting arm or leg does is mostly style.

        A single reference has no band to widen.
        """
        wider = 1 / np.maximum(self.shares[0], IDLE) - 1
        wider[limbs.TRUNK] = 0
        return 1 + wider * (1 - 1 / len(self.examples))

    @cached_property
    def discount(self) -> Array:
        """(nodes, segments, 3, 3): a metric that shrinks a deviation where the examples vary."""
        columns = np.moveaxis((self.members - self.nodes) / np.radians(TOLERANCE_DEG), 0, -1)
        scatter = columns @ columns.swapaxes(-1, -2) / len(self.members) * _one_more(len(self.members))
        shrinking = np.linalg.inv(np.eye(3) + blur(scatter, BLUR_FRAMES))
        return np.asarray(shrinking / self.leeway[limbs.LIMB_OF, None, None] ** 2)

    @cached_property
    def swings(self) -> Array:
        """The `swings` of the nodes."""
        return swings(self.nodes)

    @cached_property
    def reaches(self) -> Array:
        """(segments, 3), the typical root mean square of an example's `swings`."""
        return np.asarray(np.sqrt(np.median([(swings(m) ** 2).mean(axis=0) for m in self.members], axis=0)))

    @cached_property
    def extents(self) -> Array:
        """(examples, limbs), each one's `extent`."""
        return np.array([limbs.extent(member) for member in self.members])

    @cached_property
    def flexion(self) -> Array:
        """(examples, limbs), each one's `flexion`."""
        return np.array([limbs.flexion(member) for member in self.members])

    @cached_property
    def _singles(self) -> list[list[Repetition]]:
        """Some single repetitions of each example, whole where it has any."""
        own = [[r for r in e.repetitions if r.shown.all()] or [e.typical] for e in self.examples]
        return [some_of(repetitions, -(-_POOLED // len(own))) for repetitions in own]

    @property
    def _pooled(self) -> list[Repetition]:
        return [repetition for repetitions in self._singles for repetition in repetitions]

    @cached_property
    def _angle_offsets(self) -> list[Array]:
        offsets = differences(np.array([r.directions for r in self._pooled]), self.nodes)[0]
        return np.split(offsets, np.cumsum(list(map(len, self._singles)))[:-1])

    @cached_property
    def pooled_measures(self) -> limbs.LimbMeasures:
        """The measures of single repetitions, as arrays (repetitions, limbs)."""
        if len(self.examples) >= _POOLED or all(len(e.repetitions) == 1 for e in self.examples):
            return self.measures
        return limbs.LimbMeasures(*np.array([limbs.measure(r) for r in self._pooled]).swapaxes(0, 1))

    @cached_property
    def angle_spread(self) -> Array:
        """(nodes, angles): the standard deviation of single repetitions in each of the `differences`."""
        return blur(spread(np.concatenate(self._angle_offsets)), BLUR_FRAMES)

    @cached_property
    def curves(self) -> Array:
        """(repetitions, nodes, angles): the `joint_angles` of single repetitions."""
        return joint_angles(np.array([repetition.directions for repetition in self._pooled]))

    @cached_property
    def ranges(self) -> Array:
        """(repetitions, angles): their ranges of motion."""
        return np.array([np.ptp(joint_angles(repetition.path), axis=0) for repetition in self._pooled])
