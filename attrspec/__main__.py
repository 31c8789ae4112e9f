from attrspec.interfaces.cli import main

main()
