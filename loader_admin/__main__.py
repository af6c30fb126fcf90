"""`python -m loader_admin`, by which `serve` starts its workers."""

from loader_admin.management.cli import main

main()
