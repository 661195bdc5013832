"""Making a body ready: `prepare` by a `Recipe`, and its steps as functions from a Motion to a Motion."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
