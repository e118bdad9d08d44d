"""From a file's columns to one value for each gold item, or to the reason why there is no such reading.

The gold's size, ids, tokens and labels tell one reading from another. No message names a gold label.
"""
