"""The player. Python computes each scene, and the script in ``web/`` only draws it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
