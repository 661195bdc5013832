"""Kernel ridge regression, folds by subject, calibration and evaluation. It knows nothing about bodies."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
