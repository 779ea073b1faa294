import assert from "node:assert/strict";
import { test } from "node:test";
import { bareName, callStart, nameStart } from "../src/spots";

test("names are asked for at the start of a member, or of what is imported", () => {
  for (const head of ["a.", "a::", "a->", "from a import b, ", "use a::{"]) {
    assert.equal(nameStart(`${head}größe`), head.length);
  }
  for (const line of ["a b", "import a as b", "important b"]) assert.equal(nameStart(line), undefined);
});

test("a signature is asked for in the innermost open call", () => {
  assert.equal(callStart("f(g(1), "), 2);
  assert.equal(callStart("f(1)"), undefined);
});

test("a menu's entry is stripped to its name", () => {
  assert.deepEqual([".size", "size?", " size(int)"].map(bareName), ["size", "size", "size"]);
});
