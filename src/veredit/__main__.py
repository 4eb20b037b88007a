from veredit.cli import main

main()
