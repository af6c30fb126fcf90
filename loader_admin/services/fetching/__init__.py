"""Files that come in by themselves. `running` makes loads of what a `finder` downloads and `pages` does not refuse."""
