"""Who said what of an entity, and which of it shows.

`text` is how a record keeps its statements, and `entries` takes them apart. `ranking` finds the value that shows, and
`settling` makes records of that. `suppliers` and `corrections` add what a loader or a person says.
"""
