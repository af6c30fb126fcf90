"""Settings, storage, locks, the broker, secrets and rights."""
