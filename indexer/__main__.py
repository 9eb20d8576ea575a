"""`python -m indexer` is the `indexer` command."""

import os
import sys

if __name__ == "__main__":
    # -m puts the current folder on the import path, where a workspace's own `json.py` would run.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]

    from indexer.cli import main

    main()
