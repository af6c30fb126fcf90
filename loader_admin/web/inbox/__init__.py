"""An adapter's inbox."""
