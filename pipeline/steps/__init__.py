"""What is done to a table's cells: the 13 normalization steps, Validate, the six steps and Construct."""
