import assert from "node:assert/strict";
import { test } from "node:test";
import { readSnippet } from "../src/snippet";

test("the user's text comes back as text", () => {
  assert.deepEqual(readSnippet({ value: "f(\\$0, ${2}\\${1\\}, {${1}: '\\\\d$0'\\})" }), {
    text: "f($0, ${1}, {: '\\d'})",
    closers: "'})",
    stops: [
      { offset: 6, number: 2 },
      { offset: 13, number: 1 },
    ],
  });
  assert.deepEqual(readSnippet("\\$0"), { text: "\\$0", closers: "", stops: [] });
});
