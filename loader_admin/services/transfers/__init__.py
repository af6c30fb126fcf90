"""What fetches, deliveries and notices share: their connections, their retries and their outcomes as JSON."""
