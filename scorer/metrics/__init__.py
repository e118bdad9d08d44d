"""What a metric is, and the metrics that several kinds share. A kind's own are in its folder.

A run is first reduced to counts per unit, its tally. A metric then weighs the units: all ones for
the score, zeros and ones for a slice, multiplicities for a resample. So the three share one formula.
A metric that does not exist is NaN here. Gold comes first and predictions second.
"""
