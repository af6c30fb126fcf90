from loader_admin.management.cli import main

main()
