"""Reads DSH's log formats 0 to 3 by turning their rows into those of format 4, in memory.

There is a step for each format, as in DSH's own migration, and seqs and message ids come out as they do
there. So a ref still reads once DSH has migrated the log. Unlike DSH, no step refuses a row. It passes on
what it does not recognise, and `RowReader` then objects only to what it needs and cannot read.
"""
