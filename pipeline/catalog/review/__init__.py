"""Reading a change set for people: its figures, and its values before and after."""
