from vlnmon.cli import main

main()
