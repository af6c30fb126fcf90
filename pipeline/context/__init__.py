"""What a step knows besides its table: the rules, the schema and the stored catalog."""
