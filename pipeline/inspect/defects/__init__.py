"""What is wrong with a file, in words for the supplier who sent it."""
