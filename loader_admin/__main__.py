from loader_admin.cli import main

main()
