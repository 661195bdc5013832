"""Kernel ridge regression, folds by subject, calibration and evaluation. It knows nothing about bodies."""
