"""All that the console, the API and the commands can do."""
