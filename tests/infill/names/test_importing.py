import pytest

from infill import Request, Suggestion
from infill.names import imports_for
from infill.project import Project

FILES = {
    "app/a.py": "import numpy as np\nfrom pathlib import Path\nfrom .models import User\n"
    "from flask import request\n",
    "web/a.ts": "import { join } from 'node:path';\nimport type { User } from './models.js';\n"
    "import z from 'zod';\n",
    "web/b.js": 'const fs = require("fs");\n',
    "a.go": 'package p\n\nimport (\n\t"os"\n\n\t"gopkg.in/yaml.v3"\n)\n\nvar _ = os.Args\n'
    "var _ = yaml.Node{}\n",
}


@pytest.fixture(scope="module")
def accept(tmp_path_factory):
    root = tmp_path_factory.mktemp("project").resolve()
    for name, text in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    project = Project([root])
    project.index()

    def accepted(name, prefix, text):
        request = Request(prefix, path=str(root / name))
        for offset, added in reversed(imports_for(request, Suggestion(text, 1, "valid"), project)):
            prefix = prefix[:offset] + added + prefix[offset:]
        return prefix

    return accepted


@pytest.mark.parametrize(
    ("name", "marked", "text"),
    [
        ("app/c.py", "import os\n«import numpy as np\n»\nx = ", "np.zeros(3)"),
        ("app/c.py", "import os\n«import numpy as np\n»\nx = np.", "zeros(3)"),
        ("app/c.py", '#!/bin/python\n"""About."""\n\n«from pathlib import Path\n»x = Pa', "th()"),
        ("app/c.py", "from pathlib import PurePath«, Path»\nx = ", "Path()"),
        ("app/views/c.py", "«from ..models import User\n»x = ", "User()"),
        ("app/c.py", "\ufeffimport os\r\n«from .models import User\r\n»\r\nx = ", "User()"),
        ("app/c.py", "\ufeff«from .models import User\n»x = ", "User()"),
        ("web/c.ts", "import a from 'a';\n«import { join } from 'node:path';\n»f(", "join(a)"),
        ("web/c.ts", "import { sep«, join» } from 'node:path';\nf(", "join(sep)"),
        ("web/x/c.ts", "«import type { User } from '../models.js';\n»let a: ", "User"),
        ("web/c.tsx", "'use client';\n\n«import z from 'zod';\n»f(", "z.string()"),
        ("web/c.js", '«const fs = require("fs");\n»f(', "fs.open()"),
        ("c.go", 'package p\n\nimport (\n\t"io"\n«\t"os"\n»\t"time"\n)\n\nvar a = ', "os.Args"),
        ("c.go", 'package p\n«\nimport "gopkg.in/yaml.v3"\n»\nvar a = ', "yaml.Node{}"),
        # Nothing to add.
        ("app/c.py", "from pathlib import Path\nx = ", "Path()"),
        ("app/c.py", "def f(np):\n    return ", "np.a"),
        ("app/c.py", "def f(request): ...\nx = ", "request.url"),
        ("app/c.py", "x = ", "'Path' + a.np + unknown"),
        ("app/models.py", "x = ", "User()"),
    ],
)
def test_the_projects_own_import_is_added(accept, name, marked, text):
    before, _, rest = marked.partition("«")
    added, _, after = rest.partition("»")
    assert accept(name, before + after, text) == before + added + after
