"""From a table as someone saved it to its layout. `tables.user_tables` is the way in.

A reader in `formats/` gives a `Sheet`, and `blocks` divides it into tables. `parts.tidy` then finds the
title, headers, labels and values of each, in the same way for every format.
"""
