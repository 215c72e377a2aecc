import sys

from cilab.cli import main

sys.exit(main())
