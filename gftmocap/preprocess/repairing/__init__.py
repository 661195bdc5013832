"""Repair on the graph: stray frames, swaps and jumps are found, and gaps filled from a point's neighbours."""
