"""Cables, hoses, pens and handles, as curvilinear regions: arrays in, matches out."""
