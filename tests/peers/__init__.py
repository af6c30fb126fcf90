"""Real servers on loopback for fetches, deliveries and notices, each of which can be made to misbehave."""
