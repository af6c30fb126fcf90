"""One cell's way through a load, from its stored step results and the rules that it ran with."""
