"""The `Metric` base class and all metrics. Each metric declares with a protocol what it needs from a pair.

A pair of gold and run is reduced to counts for each unit. A metric then weighs the units: by one for
the score, and by how often each was drawn for a resample. So one formula serves both. One such set of
weights is called a weighting. A metric that is undefined is NaN here. Where a function takes both, the gold
comes first and the predictions second.
"""
