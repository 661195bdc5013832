"""The one exception for refused data."""


class MotionError(ValueError):
    """A refusal of a user's data. The message names the file, the cause and, where there is one, the fix.

    Examples:
        >>> try:
        ...     gm.synthetic.walk(duration_s=2).crop(5, 6)
        ... except gm.MotionError as error:
        ...     print(error)
        synthetic walk: no frame from 5 to 6 s; it lasts 2 s.
    """
