"""What `midfill next --write` does. `«old|new»` is an uncommitted change, and `‹old|new›` what it must write.

A file whose name starts with `+` is new.
"""

import re

import pytest

from midfill.evaluation.uncommitted import Uncommitted

SEND = "def send(«to, body|body, to»):\n    deliver(to, body)\n"
CACHE = "class Cache:\n    def «get|lookup»(self, key):\n        return self.rows[key]\n"

FINISHED = {
    "one variable for another": {
        "a.py": "def f():\n    count = 1\n    result = 2\n    log(count, result)\n    print(«count|result»)\n"
    },
    "one variable for another, twice": {
        "a.py": "TOP = 9\ndef f():\n    count = 1\n    log(count)\n    a(«count|TOP»)\n\n    b(«count|TOP»)\n"
    },
    "one function for another": {
        "a.py": "def save(a):\n    pass\n\ndef save_all(a):\n    pass\n\n«save|save_all»(a)\nsave(b)\n"
    },
    "another import": {
        "m.py": "def save(a):\n    pass\n\ndef save_all(a):\n    pass\n",
        "a.py": "from m import «save|save_all»\n\n«save|save_all»(a)\n",
        "b.py": "from m import save\n\nsave(b)\n",
    },
    "a method with its one caller": {
        "cache.py": CACHE + "\nCache().«get|lookup»(1)\n",
        "home.py": 'import os\n\nos.environ.get("HOME")\n',
    },
    "a new file has the new order": {"m.py": SEND, "+b.py": "from m import send\n\nsend('hi', 'a@b')\n"},
    "the callers always had the new order": {"m.py": SEND + "\nsend(text_body, to)\n"},
    "two parameters exchange their names": {
        "m.py": "def send(«to, body|body, to»):\n    pass\n    log(«to|body»)\n    use(«body|to»)\n",
        "a.py": "from m import send\n\nsend(to, body)\n",
    },
    "a new file has the fewer arguments": {
        "m.py": "def send(to, «subject, |»body=''):\n    deliver(to, body)\n",
        "+b.py": "from m import send\n\nsend('a@b', 'hi')\n",
    },
    "a function moves, and comes back with a wildcard": {
        "a.py": "«def tidy(x):\n    return x\n|from b import *\n»\ntidy(1)\n",
        "+b.py": "def tidy(x):\n    return x\n",
    },
    "a function moves, and another takes its place": {
        "a.py": "«|from b import *\n»\ndef «tidy|trim»(x):\n    return x\n\ntidy(1)\n",
        "+b.py": "def tidy(x):\n    return x\n",
    },
    "a function moves within its package": {
        "a.go": "package a\n\nfunc «tidy|trim»(x int) {}\n\nfunc main() { tidy(1) }\n",
        "+b.go": "package a\n\nfunc tidy(x int) {}\n",
    },
    "the old name stays as an alias": {
        "m.py": "def «save|store»(a):\n    pass\n«|\nsave = store\n»",
        "b.py": "from m import save\n\nsave(1)\n",
    },
    "the old name is given to something new": {
        "a.py": "def f():\n    «prior|found» = parse(saved, strict)«|\n    prior = wrap(found)»\n"
        "    connect(prior)\n"
    },
    "a field becomes a property": {
        "a.py": "class A:\n    def __init__(self):\n        self.«size|_size» = 1\n\n"
        "«|    @property\n    def size(self):\n        return self._size\n\n»    def f(self):\n"
        "        return self.size\n"
    },
    "the old method is inherited": {
        "a.py": "class A(Base):\n    def «run|prepare»(self):\n        pass\n\n"
        "    def f(self):\n        self.run()\n"
    },
    "a parameter no longer hides a built-in": {
        "a.py": "def f(«id|key»):\n    print(«id|key»)\n    pass\n«|    return id(key)\n»"
    },
    "a library's module has the same name": {
        "app/__init__.py": "#\n",
        "app/json.py": "def «loads|parse»(text):\n    pass\n",
        "app/main.py": "import json\n\njson.loads('1')\n",
    },
    "a package has the same name": {
        "src/path.ts": "export function «join|glue»(a) {}\n",
        "src/main.ts": "import { join } from 'path';\njoin(1);\n",
    },
    "a global has the same name": {"a.js": "function «check|verify»() {}\n", "b.js": "check();\n"},
    "the receiver is passed by hand": {
        "a.py": "class A:\n    def run(self, a«, b|»):\n        pass\n\nA.run(other, 1)\n"
    },
    "a variable is split in two": {
        "a.py": "def f():\n    «row|head» = one()\n    use(«row|head»)\n    row = two()\n    use(row)\n"
    },
}
HALF_MADE = {
    "two parameters at once": {"a.py": "def f(«a|low», «b|high»):\n    return ‹a|low›+‹b|high›\n"},
    "nothing, for another variable in its place": {"a.py": "«cache|target» = «root|home»\nrmtree(cache)\n"},
    "nothing, for another name that is imported": {
        "a.py": "from typing import «Generator|Iterable»\n\nrows: Generator[int, None, None]\n"
    },
    "a method, on the receiver of the user's example": {
        "cache.py": CACHE,
        "a.py": "def f(a, b):\n    a.«get|lookup»(1)\n\n    a.‹get|lookup›(b.get(2))\n\n"
        "def g(a):\n    a.get(3)\n",
    },
    "imports, aliases, modules and re-exports": {
        "pkg/__init__.py": "from .tools import ‹save|store›\n\n__all__ = ['‹save|store›']\n",
        "pkg/tools.py": "def «save|store»(a):\n    return ‹save|store›(a)\n",
        "a.py": "from pkg import ‹save|store›\n\n‹save|store›(1)\n\ndef f(save):\n    save(row.save)\n",
        "b.py": "import pkg.tools\nfrom pkg import tools as t\nfrom pkg.tools import ‹save|store› as keep\n\n"
        "pkg.tools.‹save|store›(keep)\nt.‹save|store›(2)\n",
        "c.py": "from elsewhere import save\n\nsave(1)\n",
        "d.py": "from pkg.tools import *\n\n‹save|store›(1)\n",
    },
    "the new name is taken where it is imported": {
        "m.py": "def «save|store»(a):\n    pass\n",
        "a.py": "from m import ‹save|store as save›\n\nstore = open_store()\nsave(store)\n",
    },
    "a method, where the receiver is known": {
        "cache.py": CACHE,
        "a.py": "import os\nfrom cache import Cache\n\nclass Big(Cache):\n    def f(self):\n"
        "        self.‹get|lookup›(1)\n\n"
        "def f(cache: Cache, other):\n    cache.‹get|lookup›(os.environ.get('A'), other.get(2))\n",
        "b.py": "from elsewhere import Cache\n\nCache().get(1)\n",
    },
    "a parameter, and the keywords in other files": {
        "m.py": "def fetch(url, «tries|attempts»=1):\n    return ‹tries|attempts›\n",
        "a.py": "from m import fetch\n\nfetch(HOME, ‹tries|attempts›=3)\nretry(HOME, tries=3)\n",
    },
    "the definition was left out": {
        "a.py": "def f():\n    ‹n|size› = 1\n    a(«n|size»)\n\n    b(«n|size»)\n    return ‹n|size›\n"
    },
    "arguments in the old order": {"m.py": SEND, "a.py": "from m import send\n\nsend(‹to, text|text, to›)\n"},
    "a constructor's parameter": {
        "m.py": "class Pool:\n    def __init__(self, size«, name|»):\n        pass\n",
        "a.py": "from m import Pool\n\nPool(3‹, name='a'|›)\n",
    },
    "modules by path and by package": {
        "lib/package.json": '{\n"name": "@shop/lib"\n}\n',
        "lib/src/index.ts": "export * from './tools.js';\n",
        "lib/src/tools.ts": "export function «save|store»(a) {}\n",
        "lib/src/a.ts": "import { ‹save|store› } from './tools.js';\nuse({ ‹save|save: store› });\n",
        "app/b.ts": "import * as lib from '@shop/lib';\nlib.‹save|store›(1);\n",
    },
    "an export list keeps its key, and so its importers": {
        "m.js": "function «save|store»(a) {}\nexport { ‹save|store as save› };\n",
        "a.js": "import { save } from './m.js';\nsave(1);\n",
    },
    "Go packages": {
        "go.mod": "module example.com/shop\n",
        "tools/a.go": "package tools\n\nfunc «Save|Store»() {}\n",
        "tools/b.go": "package tools\n\nfunc b() { ‹Save|Store›() }\n",
        "main.go": 'package main\n\nimport "example.com/shop/tools"\n\n'
        "func main() { tools.‹Save|Store›(); Save() }\n",
        "own.go": "package main\n\nfunc Save() {}\n",
    },
    "Rust modules": {
        "Cargo.toml": '[package]\nname = "shop"\n',
        "src/tools/mod.rs": "pub fn «save|store»() {}\n",
        "src/lib.rs": "use crate::tools::‹save|store›;\n\nfn a() {\n    ‹save|store›();\n"
        "    crate::tools::‹save|store›();\n}\n",
    },
    "Java classes": {
        "main/shop/Cart.java": "package shop;\n\npublic class Cart {\n"
        "    int «size|count»() { return 0; }\n}\n",
        "test/shop/A.java": "package shop;\n\nclass A {\n"
        "    int f(Cart c, List<A> l) { return c.‹size|count›() + l.size(); }\n}\n",
    },
}


def version(files, *, changed, written):
    def chosen(mark):
        return mark[3] if (changed if mark[1] == "«" else written) else mark[2]

    return {
        f"/p/{name.lstrip('+')}": re.sub(r"([«‹])([^|]*)\|([^»›]*)[»›]", chosen, text)
        for name, text in files.items()
    }


@pytest.mark.parametrize("name", [*FINISHED, *HALF_MADE])
def test_only_what_is_provably_broken_is_written(name):
    files = {**FINISHED, **HALF_MADE}[name]
    before, now = (version(files, changed=changed, written=False) for changed in (False, True))
    before |= {f"/p/{name[1:]}": None for name in files if name.startswith("+")}
    change = Uncommitted(now, {key: text for key, text in before.items() if text != now[key]})
    assert now | change.written() == version(files, changed=True, written=True)
