"""The console, with a folder for each area. templates/ has the same folders."""
