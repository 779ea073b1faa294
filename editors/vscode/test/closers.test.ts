import assert from "node:assert/strict";
import { test } from "node:test";
import { closersFor } from "../src/closers";

test("what a suggestion ends by opening is closed", () => {
  assert.equal(closersFor("function f(): ", "number {", ""), "}");
  assert.equal(closersFor("  it", "('a (b', () => {", "});"), "})");
  assert.equal(closersFor("if (a", ") {", "next();"), "}");
  assert.equal(closersFor("", "f(a)", ""), "");
  assert.equal(closersFor("x = ", '"{', ""), "");
});

test("a block that is there already gets no second end", () => {
  assert.equal(closersFor("function f(): ", "number {", "  return 1;"), "");
  assert.equal(closersFor("  if ", "(a) {", "  }"), "");
});
