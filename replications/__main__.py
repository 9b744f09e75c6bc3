import sys

from replications.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
