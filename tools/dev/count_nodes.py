"""Counts the nodes that `regraft rewrite` and onnxslim leave. Fails if ours are more."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx
import onnxslim


def count(model: onnx.ModelProto) -> int:
    """Constant nodes count, although they only hold data."""
    return len(model.graph.node)


def rewritten(regraft: Path, model: Path) -> onnx.ModelProto:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "model.onnx")
        subprocess.check_output([regraft, "rewrite", model, "-o", result])
        return onnx.load(result)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--regraft", type=Path, default=Path("build/regraft"))
    args = parser.parse_args()

    behind = 0
    print(f"{'model':32}{'nodes':>8}{'onnxslim':>10}{'regraft':>9}")
    for path in args.models:
        theirs = count(onnxslim.slim(onnx.load(path)))
        ours = count(rewritten(args.regraft, path))
        behind += ours > theirs
        name = path.parent.name if path.stem == "model" else path.stem
        print(f"{name:32}{count(onnx.load(path)):8}{theirs:10}{ours:9}", flush=True)
    return 1 if behind else 0


if __name__ == "__main__":
    sys.exit(main())
