import assert from "node:assert/strict";
import { test } from "node:test";
import { countClosed } from "../src/closed";

test("only the suggestion's own closers count", () => {
  const counts = {
    "a)": 0,
    "a\\'": 0,
    "a'": 1,
    "a', f(b)": 1,
    "a', ')'": 1,
    "a', f(b))": 2,
    "a') + f(b)": 2,
  };
  for (const [typed, count] of Object.entries(counts)) assert.equal(countClosed(typed, "')"), count, typed);
});
