"""How many lines of ordinary code are taken for credentials, and so are kept out of snippets.

python -m benchmarks.credentials FOLDER... [--show N]
"""

import argparse
import random
from collections import Counter
from pathlib import Path

from infill.project import Exclusions
from infill.project.secrets import SecretParameters, masked, parameters_in
from infill.project.walk import read_code, source_files
from infill.text.languages import from_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N of those lines")
    args = parser.parse_args()
    total, lost, examples = Counter[str](), Counter[str](), []
    for folder in args.folders:
        texts = {path: read_code(path) or "" for path in source_files(folder, Exclusions([folder]))}
        known = SecretParameters().union(*map(parameters_in, texts.values()))
        for path, text in texts.items():
            language = from_path(path.name) or ""
            pairs = zip(text.split("\n"), masked(text, language, known=known).split("\n"), strict=True)
            taken = [line for line, hidden in pairs if line != hidden]
            for group in (language, "all"):
                total[group] += sum(1 for line in text.split("\n") if line.strip())
                lost[group] += len(taken)
            examples += taken
    for line in random.Random(0).sample(examples, min(args.show, len(examples))):
        print(line.strip()[:150])
    for group, count in total.most_common():
        print(f"{group:12}{lost[group]:7,} of {count:9,} lines{lost[group] / max(count, 1):8.2%}")


if __name__ == "__main__":
    main()
