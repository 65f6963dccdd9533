from pricevane.cli import main

main()
