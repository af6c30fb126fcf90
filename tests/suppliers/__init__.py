"""Ten invented suppliers' files, with what a right guided load makes of each in expected.yaml."""
