import assert from "node:assert/strict";
import { test } from "node:test";
import { readSnippet } from "../src/snippet";

test("the user's text comes back as text", () => {
  assert.deepEqual(readSnippet({ value: String.raw`f(\$0, {a: '\\d$0'\})` }), [
    String.raw`f($0, {a: '\d`,
    "'})",
  ]);
  assert.deepEqual(readSnippet(String.raw`\$0`), [String.raw`\$0`, ""]);
});
