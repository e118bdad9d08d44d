"""Metrics as pure functions on arrays, one module a kind of task.

A run is first reduced to counts per unit, a `Tally`. A metric then weighs the units: all ones for
the score, zeros and ones for a slice, multiplicities for a resample. So the three share one formula.
A metric that does not exist is NaN here. Gold comes first and predictions second.
"""
