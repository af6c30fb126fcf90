"""What a process would do to the catalog, worked out without writing to it.

Rows become `drafts`, which `duplicates` settles and `compare` sets against the stored records. The result is a
`change_set`, which `guards` watch, `review` reads and `undo` reverses. `stored` is the text form of a record,
and `edits` what differs between two.
"""
