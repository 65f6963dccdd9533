"""Files to frames and back: headers, dates and numbers. Knows nothing of prices.

`sources.list_files` expands folders and patterns, and `reading.read_table` opens a file or frame as a `table.Table`.
`columns.Synonyms` finds its columns, `dates` and `numbers` parse them, and `writing.write_table` writes a result.
"""
