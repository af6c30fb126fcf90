"""Who is told of what, and what has been sent."""
