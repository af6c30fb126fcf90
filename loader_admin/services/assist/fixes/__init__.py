"""The fixes beside a load's problems. Each saves an ordinary rule, and the stored file is checked again."""
