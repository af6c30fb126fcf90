"""Settings, storage, locks, the broker, secrets, outbound connections and rights."""
