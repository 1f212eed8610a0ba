from dsh_ebb.cli import main

main()
