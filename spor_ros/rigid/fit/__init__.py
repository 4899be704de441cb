"""Fitting a model to views, on scenes synthesised from them."""
