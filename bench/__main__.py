import sys
from importlib import import_module

BENCHES = ("playouts", "startup", "strength")

if __name__ == "__main__":
    name, *arguments = sys.argv[1:] or [""]
    if name not in BENCHES:
        sys.exit(f"usage: python -m bench {'|'.join(BENCHES)} [ARGUMENTS]")
    import_module(f"bench.{name}").main(*arguments)
