import pytest

from tests.infill.marked import site

# The lines of the outline start with `+`.
DOCUMENTS = {
    "python": '''"""About
import duties and the like.
"""
+import os
+from a import (
+    b,
+)
def other():
    pass
+class A(B):
    def earlier(self):
        pass
+    def f(
+        self, a,
+    ) -> int:
        x = """
text
"""
        for y in a:
            if y:
                ‸
    def later(self): ...
''',
    "go": """+package p
+import (
+\t"fmt"
+)
func other() {
}
+func (s *S) f(a int,
+\tb int) {
\tif a {
\t} else {
‸
\t}
}
""",
    "csharp": """+using System;
+class A
+{
    void Other()
    {
    }
+    void F()
+    {
#if X
        while (a)
        {
            ‸
""",
    "ruby": """+require "set"
+module M
+  def f(a)
    if a
      ‸
""",
    "typescript": """+import { a } from "a";
function other() {
}
‸
""",
}


@pytest.mark.parametrize("language", DOCUMENTS)
def test_imports_and_enclosing_signatures(language):
    lines = DOCUMENTS[language].split("\n")
    expected = [(number, line[1:]) for number, line in enumerate(lines) if line.startswith("+")]
    assert site("\n".join(line.removeprefix("+") for line in lines), language).outline() == expected
