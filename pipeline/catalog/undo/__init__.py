"""The changes that take a process back without losing what was done since. `reversal` is the way in."""
