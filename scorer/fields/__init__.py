"""The typed fields of an item. Each field converts a column of cells to values, or reports why it cannot.

No message reveals the gold label of an item.
"""
