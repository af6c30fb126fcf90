"""What an adapter's rules leave open in a feed, and the rules that would settle it."""
