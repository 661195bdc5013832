"""Joint angles, moments and powers: computed from segments, or taken from the laboratory and checked."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
