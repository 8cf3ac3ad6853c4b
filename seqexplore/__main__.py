from seqexplore.cli import main

main()
