"""Only read a table, with whichever release is installed. Usage: read.py TABLE"""

import sys
from pathlib import Path

from reportgen.table.load import Settings, load

load(Settings(table=Path(sys.argv[1]), target="y"))
