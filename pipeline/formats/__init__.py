"""Reading and writing files, with a folder for each format."""
