import assert from "node:assert/strict";
import { test } from "node:test";
import { remoteOf } from "../src/remote";

test("a key belongs to one service, and a local model has none", () => {
  assert.equal(remoteOf("base"), undefined);
  assert.equal(remoteOf("mercurial/model"), undefined);
  assert.equal(remoteOf("deepseek-ai/model"), undefined);
  assert.equal(remoteOf("deepseek")?.variable, "DEEPSEEK_API_KEY");
  assert.equal(remoteOf("ollama:qwen2.5-coder:1.5b")?.service, "Ollama");
  assert.deepEqual(remoteOf("mercury:coder"), { service: "Inception", variable: "INCEPTION_API_KEY" });
  assert.deepEqual(remoteOf("http://localhost:8012/v1#name"), {
    service: "http://localhost:8012",
    variable: "MIDFILL_API_KEY",
  });
});
