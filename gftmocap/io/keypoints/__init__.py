"""Pose estimators' output and bare arrays: points known by their order, with a confidence each."""
