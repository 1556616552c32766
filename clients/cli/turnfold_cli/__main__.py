from turnfold_cli.main import main

main()
