"""From a table as someone saved it to a grid as TaTA has it. `tables.user_tables` is the way in.

A reader for each format gives a `Sheet` of entries. `grid.tidy` then finds its title, headers, labels
and values in the same way for all of them.
"""
