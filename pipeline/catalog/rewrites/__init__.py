"""Changes to the schema or to priorities, each with what it does to statements and to rules. `base` is their shape."""
