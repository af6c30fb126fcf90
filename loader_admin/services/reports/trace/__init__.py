"""Cell traces: where a value came from, what became of it, and where its rules are today."""
