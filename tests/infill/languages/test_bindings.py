"""Each case has a mark for every `x` in its code: equal letters share a binding, and `-` has none."""

import pytest

from benchmarks.validator_bindings import compared
from infill.languages import analyse
from infill.languages.language import FOLDERS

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
        ("class A { #x; static x; f() { this.#x; A.x; } }", "aa"),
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
        ("namespace N { export const x = 1; } let x; f(N.x);", "aba"),
        ("function f<x>(a: x): x {} let b: x;", "aaa-"),
        ("interface A { x: number } function f(a: A, b: B) { return a.x + b.x; }", "aa-"),
        ("class A { constructor(private x: number) { f(x); } g() { return this.x; } }", "aaa"),
        ("type A = { x: 1; y: null | { x: 2 } }; const a: A = { x: 1 };", "aba"),
        ("enum A { x } f(A.x); type F = (x: number) => void;", "aab"),
    ],
    "tsx": [("const F = ({ x }: P) => <A x={x} />;", "a-a")],
    "go": [
        ("func f() { g(x); const x = 1 }\nvar x int", "aba"),
        ("type x struct{}\nfunc (x *x) f() (y x) { return x }", "abaab"),
        ("const x = 1\nvar m = map[int]map[int]int{1: {x: 2}}", "aa"),
        ("type A struct{ x int }\ntype B struct{ A }\nfunc f(b *B) { b.x; new(A).x }", "aaa"),
        ("func f() (x int) { x, y := g(); if x := x; y { h(x) }; return x }", "aababa"),
        ("func f() { g(x); x := x }\nvar x = 1", "abaa"),
        ("func f() { for x := range x { switch x := x.(type) { case int: g(x) } } }", "a-bab"),
        ('import "a/x/v2"\nfunc f(x x.T) { x.g() }\nvar y = x.h()', "ababa"),
        (
            "type T struct{ x int }\nfunc (t *T) f(x int) { t.x = x; g(T{x: x}, map[int]int{x: 1}) }",
            "abababb",
        ),
        ("func (T) x() {}\nfunc New() *T {}\nfunc f(u U) { t := New(); t.x(); u.x() }", "aa-"),
    ],
    "rust": [
        (
            "fn x() {} mod m { fn x() { super::x(); self::x(); } } fn f(x: u8) { m::x(); super::x(); }",
            "ababcb-",
        ),
        ('fn f(x: u8) { format!("{:>x$}", 1); }', "aa"),
        ("fn f(x: u8) { let x = x; let x = x; g(x); }", "abacbc"),
        ("fn f(x: T) { if let Some(x) = x { g(x) } else { g(x) } }", "ababa"),
        ("fn f() { match a { A(x) | B { x } if x => x, C => x } }", "aaaa-"),
        ('fn f(x: u8) { println!("{x} {{x}} x {}", a.x, x, a.map(|x| x)); }', "aa---abb"),
        ("struct S { x: u8 } impl S { fn x(&self) -> u8 { self.x + self.x() + S::x(a) } }", "ababb"),
        ("struct S { x: u8 } fn f(x: u8, b: Box<S>) { S { x: x }; S { x }; b.x; }", "ababba"),
        ("fn f(x: u8) { m!(x && !(a), a | x | b, a.., x, a as x); }", "aaaaa"),
        ("use a::x::{self, y}; fn f(x: u8) -> x::T { x!(x) }", "abaab"),
    ],
    "java": [
        ("record R(int x) { int f(R r) { return r.x() + x() + x; } }", "aaaa"),
        ("class A { int x; int x() { return x; } void f(int x) { this.x = x + x(); } }", "abacacb"),
        ("class A { int x; void f() { g(x); int x; for (T x : x) g(x -> x); } }", "aabcbdd"),
        ("class A { int x; } class B extends A { int f(A a, C c) { return x + a.x + c.x; } }", "aaa-"),
        ("class x { x() {} Object f() { return new x(); } }", "aaa"),
        ("class A { void x() {} void f() { var a = new A(); a.x(); g().x(); } }", "aa-"),
    ],
    "c": [
        ("int x; int g(int x); int *f(int x) { { int *x[2] = {x}; } return x; } int y = x;", "abcddca"),
        ("struct x { int x; }; void f(struct x *x) { x->x; }", "abaccb"),
        ("typedef struct s { int x; } t; void f(t *a, u *b) { a->x = b->x; }", "aa-"),
        ("int x(void);\n#define F(a) x(a.x)\n#define G(x) x\nint x(void) { return 1; }", "aa-bba"),
    ],
    "cpp": [
        ("namespace n { int x; } void f() { n::x; std::x; }", "aa-"),
        ("class A { int x; A(int x) : x(x) {} int f(); }; int A::f() { return x + this->x; }", "ababaa"),
        ("class A { void x(); }; void A::x() { x(); } void f(A &a, B b) { a.x(); b.x(); }", "aaaa-"),
        ("template <class x> x f(x a); template <class x> x g(); x b;", "aaabb-"),
        ("class x { x(); ~x(); }; x::x() {}", "aaaaa"),
        ("void f() { for (auto &[x, y] : x) g(x, [](int x) { return x; }); }", "a-abb"),
    ],
    "csharp": [
        ("class A { int x; void F(int x) { this.x = x; F(x: x); new A { x = 1 }; } }", "ababbba"),
        ('class A { void F() { foreach (var x in x) G(x => x, $"{x} x"); } }', "a-bba-"),
        ("class x {} class A { x x { get; } int F() => x.Y; }", "aabb"),
    ],
    "php": [
        ("<?php function f() { $x[] = 1; return $x; }", "aa"),
        ('<?php function a($y) { $x = x($y); return "$x x"; } function b() { $x = 1; }', "a-a-b"),
        ("<?php $x = 1; function a() { return $x; } function b() { global $x; $x = 2; }", "a-aa"),
        (
            "<?php function a($x) { f(function () use ($x) { $x; }, fn() => $x, function () { $x; }); }",
            "aaaa-",
        ),
        ("<?php class A { public $x; function x($x) { $this->x = $x; $this->x(); } }", "abcacb"),
        ("<?php foreach ($a as $k => [$x]) { f(compact('x')); }", "aa"),
    ],
    "ruby": [
        ('x = 1\na.each { x = 2 }\na.each { |x| x }\ndef f\n  x\nend\n"#{x} x"', "aabb-a-"),
        ("class A\n  attr_reader :x\n  def f(x)\n    @x = x\n  end\n  def g = x\nend\nA.new.x", "ababaa"),
        ("class A\n  def x; end\n  def f\n    x = 1\n    g(x:)\n  end\nend", "abb"),
    ],
    "lua": [
        ("local x = 1\nlocal x = x\ndo local x end\nx = 2", "abacb"),
        ("function f() x = 1 end\nfunction g(x) x = { x = x, [x] = 1 } end\nprint(x)", "abb-bba"),
        ("local M = {}\nfunction M.x() end\nfunction M:f(o) self.x(M.x, o.x) end", "aaa-"),
        ("local function x() x() end\nfor x in x() do repeat local x until x end", "aabacc"),
    ],
    "bash": [
        ('x=1\nf() { local x=$x; x=2; echo "$x x"; }\ng() { x=3; }\necho ${x} x', "ababb-aa-"),
        ("x() { :; }\nread x\nx $((x + 1))\nx=1 env", "abab-"),
    ],
    "kotlin": [
        ('fun f(x: Int) {\n  val y = "$x ${x} x"\n  g { x -> x }\n  f(x = a.x)\n}', "aaa-bba-"),
        ("class A(val x: Int) {\n  fun f(a: A) = x + this.x + a.x\n}", "aaaa"),
        ("fun f() {\n  val x = x(1)\n  for (x in x) {\n    g(x)\n  }\n}", "a-bab"),
    ],
    "swift": [
        ("func f(x: Int?) {\n  if let x = x { g(x: x) } else { g(x) }\n}", "aba-ba"),
        ('class A {\n  var x = 1\n  func f() { print(x, self.x, b.x, "\\(x) x") }\n}', "aaa-a-"),
        ("func f() {\n  let x = x()\n  for x in x { g { x in x } }\n}", "a-bacc"),
    ],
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


def test_real_code_is_bound_as_python_binds_it():
    found = [*compared((FOLDERS / "resolver.py").read_text(encoding="utf-8"))]
    assert len(found) > 100
    assert [word for word, agrees in found if not agrees] == []
