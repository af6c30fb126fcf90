"""What goes out by itself: the files of saved exports (`making`, `exports`), and `notices`."""
