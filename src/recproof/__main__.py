from recproof.cli import main

main()
