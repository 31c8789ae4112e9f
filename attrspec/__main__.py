from attrspec.cli.main import main

main()
