"""Accuracy and speed, measured beside the peers. docs/benchmarks.md gives the commands."""
