"""The Preprocessor step: an outside REST service enriches, filters or converts the data before validation."""
