import assert from "node:assert/strict";
import { test } from "node:test";
import { Tally } from "../src/tally";

const at = (start: number, text: string) => [{ uri: "untitled:1", end: start + text.length, text }];

test("typing along is neither a new suggestion nor a quick one", () => {
  const tally = new Tally();
  tally.offer(at(3, "urn x"), 200);
  tally.offer(at(4, "rn x"), 1);
  tally.offer(at(0, "return x"), 1);
  tally.accept();
  assert.equal(tally.summary(), "1 shown, 1 accepted, median 200 ms");
});

test("an empty reply counts for nothing", () => {
  const tally = new Tally();
  tally.offer([], 50);
  assert.equal(tally.summary(), "0 shown, 0 accepted");
});

test("the latency is the median of the new suggestions", () => {
  const tally = new Tally();
  for (const ms of [900, 100, 30]) tally.offer(at(ms, "x"), ms);
  assert.equal(tally.summary(), "3 shown, 0 accepted, median 100 ms");
});
