"""Call the function that a pickle file names, and overwrite the file with the return value."""

import pickle
import pkgutil
import sys
from pathlib import Path

if __name__ == "__main__":
    # Removed from sys.argv, because RecBole parses it.
    message_path = Path(sys.argv.pop())
    function, arguments = pickle.loads(message_path.read_bytes())
    message_path.write_bytes(pickle.dumps(pkgutil.resolve_name(function)(*arguments)))
