#!/usr/bin/env python
from studio.cli import main

if __name__ == "__main__":
    main()
