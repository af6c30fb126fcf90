"""The step Construct Entities, which turns rows into the values that will be stored."""
