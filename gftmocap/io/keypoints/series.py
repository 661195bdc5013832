"""A video as OpenPose stores it: a folder with a numbered file for each frame."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from gftmocap.errors import MotionError
from gftmocap.wording import listed

_FRAME_FILE = re.compile(r"(?P<video>(?!\.).*?)_?(?<!\d)(?P<number>\d{1,12})_keypoints\.json", re.IGNORECASE)
_ANY_JSON = "*.[jJ][sS][oO][nN]"
_LAST_NUMBER = re.compile(r"(?<!\d)(\d{1,12})\D*$")


def video_of(path: Path) -> Path | None:
    """The same for every file of one video, and None for any other file."""
    match = _FRAME_FILE.fullmatch(path.name)
    return path.with_name(f"{match['video']}_keypoints") if match else None


def holds_frames(path: Path) -> bool:
    """Whether a path is a folder of such files."""
    return path.is_dir() and any(map(video_of, path.glob(_ANY_JSON)))


def series_files(path: Path) -> dict[int, Path]:
    """The files, by frame, of any video that is in a folder or that a file belongs to."""
    is_folder = path.is_dir()
    if not is_folder and not (video_of(path) and path.is_file()):
        return {}
    videos: dict[Path | None, dict[int, Path]] = defaultdict(dict)
    for file in sorted((path if is_folder else path.parent).glob(_ANY_JSON)):
        if match := _FRAME_FILE.fullmatch(file.name):
            videos[video_of(file)][int(match["number"])] = file
    if is_folder and len(videos) > 1:
        firsts = listed(next(iter(files.values())).name for files in videos.values())
        raise MotionError(f"{path}: holds the frames of {len(videos)} videos. Name a file of one: {firsts}.")
    return next(iter(videos.values()), {}) if is_folder else videos[video_of(path)]


def frame_number(text: str, name: str) -> int:
    """The number in an image's name, such as 12 in frame_12.jpg."""
    if not (match := _LAST_NUMBER.search(text[-100:])):
        raise MotionError(f"{name}: the frame {text[:40]!r} has no number, so its time is not known.")
    return int(match[1])
