"""Fetch, into DIR/train and DIR/eval, the real files that the validator's benchmark needs beyond the corpus.

They cover the languages that the adapter's corpus lacks, and C that compiles with no configure step.
The needs are those of `benchmarks.corpus`.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.corpus import Package, download, members

EXTENSIONS = {
    "c": (".c", ".h"),
    "tsx": (".tsx",),
    "csharp": (".cs",),
    "ruby": (".rb",),
    "php": (".php",),
    "lua": (".lua",),
    "bash": (".sh", ".bash"),
    "json": (".json",),
}
# Split, language, source, name, version.
PACKAGES = """
train csharp npm edge-js 26.1.0
train ruby deb ruby-rack 2.2.22-0+deb12u1
train ruby deb ruby-liquid 5.4.0-3
train php deb php-twig 3.5.1-1+deb12u3
train php deb php-monolog 2.9.1-1
train lua deb lua-penlight 1.13.1-3
train lua deb lua-busted 2.1.1-1
train bash deb bats 1.8.2-1
train bash deb libbash 0.9.11-3
train bash deb kworkflow 20191112-1.2
train json npm webpack 5.97.1
train c deb-src bzip2 1.0.8-5
train c deb-src lz4 1.9.4-1
eval c deb-src tree 2.1.0-1
eval tsx npm @tanstack/react-form 0.41.0
eval tsx npm react-native-paper 5.12.5
eval csharp deb-src keepass2 2.47+dfsg-2
eval ruby deb ruby-sinatra 3.0.5-3+deb12u1
eval ruby deb ruby-faraday 1.1.0-7
eval php deb php-symfony-console 5.4.53+dfsg-0+deb12u1
eval php deb php-guzzlehttp-psr7 2.4.5-1+deb12u1
eval lua deb luarocks 3.8.0+dfsg1-1
eval lua deb lua-check 1.1.0-1
eval bash deb rear 2.7+dfsg-1+deb12u1
eval bash deb shunit2 2.1.8-3
eval json npm ajv 8.17.1
eval json npm eslint 9.16.0
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    target = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as archives:
        for row in PACKAGES.strip().splitlines():
            split, language, source, name, version = row.split()
            package = Package(name, source, version, "", language, split)
            count = 0
            for path, data in members(download(package, Path(archives)), EXTENSIONS[language]):
                if not path.is_absolute() and ".." not in path.parts:
                    file = target / split / f"{package.folder}-{language}" / path
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(data)
                    count += 1
            print(f"{split}/{package.folder}: {count} files", flush=True)


if __name__ == "__main__":
    main()
