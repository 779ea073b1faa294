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
    "html": (".html",),
    "xml": (".xml",),
    "css": (".css",),
    "yaml": (".yml", ".yaml"),
    "toml": (".toml",),
    "sql": (".sql",),
    "vue": (".vue",),
    "svelte": (".svelte",),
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
train html pypi django 5.1.4
train html deb-src commons-io 2.11.0-2
train xml deb-src commons-io 2.11.0-2
train css pypi django 5.1.4
train yaml pypi beets 2.2.0
train yaml deb-src nghttp2 1.52.0-1+deb12u3
train toml deb librust-clap-dev 4.0.32-1
train sql deb icinga2-ido-mysql 2.13.6-2+deb12u2
train vue npm @vuepress/theme-default 1.9.10
train svelte npm svelte-ux 1.0.11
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
eval html pypi mkdocs 1.6.1
eval html deb-src jsoup 1.15.3-1
eval xml deb-src hikaricp 2.7.9-1
eval xml deb-src jsoup 1.15.3-1
eval css pypi mkdocs 1.6.1
eval css npm vitepress 1.6.4
eval yaml pypi mkdocs 1.6.1
eval yaml deb-src libzip 1.7.3-1
eval yaml deb-src ninja-build 1.11.1-2~deb12u1
eval toml deb librust-ureq-dev 2.6.2-3
eval toml deb librust-indicatif-dev 0.17.3-2
eval sql deb roundcube-core 1.6.5+dfsg-1+deb12u14
eval vue npm vitepress 1.6.4
eval svelte npm flowbite-svelte 1.33.1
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
