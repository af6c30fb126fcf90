#!/usr/bin/env python3
from loader_admin.management.cli import main

if __name__ == "__main__":
    main()
