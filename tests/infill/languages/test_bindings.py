"""Each case has a mark for every `x` in its code: equal letters share a binding, and `-` has none."""

import pytest

from infill.languages import analyse

CASES = {
    "python": [
        ("x = 1\ndef f(x):\n    return x\nprint(x)", "abba"),
        ("def f():\n    print(x)\n    x = 1\ndef g():\n    return x", "aa-"),
        ("x = 1\ndef f(x=x) -> x:\n    return x", "abaab"),
        ("def f():\n    global x\n    x = 1\ndef g():\n    return x", "aaa"),
        ("def f():\n    def g():\n        nonlocal x\n        x = 2\n    x = 1", "aaa"),
        ("x = 1\ndef f():\n    x += 1\n    a.x = x\n    g(x=x)  # x", "aa-a-a-"),
        ("x = 1\nclass A:\n    x = x\n    y = x\n    def f(self):\n        return x, self.x", "ababab"),
        ("x = []\ny = [x for x in x]", "abba"),
        ("def f(a):\n    [(x := b) for b in a]\n    return f'x {x}'", "a-a"),
        ("for a, (b, *x) in c:\n    x[0] = 1\nwith d as (e, x): pass", "aaa"),
        ("def f(a):\n    match a:\n        case B(x=x):\n            return x", "-aa"),
        ("from x import x\nimport y.x\nfrom z import x as w\n__all__ = ['x']", "-a--a"),
        ("def f(x): return x\nf(x=1)\ng(x=1)", "aaa-"),
        ("class A:\n    def __init__(self, x):\n        self.x = x\nA(x=1).x", "abaab"),
        ("class A:\n    x: int\nA(x=1)", "aa"),
        ("class A:\n    def f(self, p):\n        self.x = p.x\n    def g(self): return self.x", "a-a"),
        ("class A:\n    def x(self): pass\nclass B:\n    def x(self): pass\nb = B()\nb.x()", "abb"),
        ("class A:\n    def x(self): pass\nclass B(A):\n    def x(self): super().x()", "aaa"),
        ("class A:\n    x = 1\ndef f(a: 'A | None', b):\n    b = A()\n    return a.x, b.x", "aa-"),
        ("def f():\n    class A: x = 1\n    A.x\ndef g():\n    class A: x = 1\n    A.x", "aabb"),
        ("é = 'ü😀'\ndef f(x):\n    return é, x", "aa"),
    ],
    "javascript": [
        ("let x; { const x = 1; f(x); } f(x);", "abba"),
        ("function f() { g(x); { var x; } } g(x);", "aa-"),
        ("x(); function x() {} const f = function x() { x(); };", "aabb"),
        ("const { x, y: [z = x] } = a; f({ x, b: { x: x } }, `x ${x}`);", "aaa-a-a"),
        ("const f = (x) => x, g = x => x; for (const x of a) f(x);", "aabbcc"),
        ("try {} catch (x) { f(x); } f(x);", "aa-"),
        ("import { x } from 'x'; import { x as y } from 'b'; export { x };", "a--a"),
        ("class A { x = 1; f(b) { return [this.x, b.x, x, () => this.x]; } }", "aa--a"),
        ("class A { x() {} f() { return { g() { this.x(); } }; } } new A().x();", "a-a"),
        ("const x = 1; const a = <x x={x}>x</x>;", "a--a--"),
    ],
    "typescript": [
        ("function f<x>(a: x): x {} let b: x;", "aaa-"),
        ("interface A { x: number } function f(a: A, b: B) { return a.x + b.x; }", "aa-"),
        ("class A { constructor(private x: number) { f(x); } g() { return this.x; } }", "aaa"),
        ("type A = { x: 1; y: { x: 2 } }; const a: A = { x: 1 };", "aba"),
        ("enum A { x } f(A.x); type F = (x: number) => void;", "aab"),
    ],
    "tsx": [("const F = ({ x }: P) => <A x={x} />;", "a-a")],
}


@pytest.mark.parametrize(
    ("language", "code", "marks"), [(language, *case) for language, cases in CASES.items() for case in cases]
)
def test_each_name_has_its_binding(language, code, marks):
    analysis = analyse(code + "\n", language)
    assert analysis.has_scopes
    assert not analysis.has_errors()
    bindings = [analysis.binding(word) for word in analysis.named("x")]
    distinct = [*dict.fromkeys(filter(None, bindings))]
    assert "".join("abcdefg"[distinct.index(each)] if each else "-" for each in bindings) == marks
