"""Matching a file's rows to the gold's items, so that each item gets one value, or reporting why that fails.

The gold's size, ids, tokens and labels help to decide how a file is read. No message reveals the gold label
of an item.
"""
