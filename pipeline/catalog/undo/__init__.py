"""The changes that take a load back, without losing what was done since."""
