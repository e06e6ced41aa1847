"""The command `viewfold` of a wheel, in which this file is viewfold/__main__.py."""

import os
import sys


def main() -> None:
    prefix = os.path.dirname(os.path.abspath(__file__))
    if sys.argv[1:] == ["--prefix"]:
        print(prefix)
        return
    command = os.path.join(prefix, "bin", "viewfold")
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
