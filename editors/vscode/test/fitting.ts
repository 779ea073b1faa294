// Suggestions that must fit what the editor and the language's own server have put around them.

import assert from "node:assert/strict";
import { between, scenario, user, workbench } from "./session";
import { CURSOR } from "./user";
import { until } from "./workbench";

export function fittingScenarios(): void {
  scenario("a tag that the editor closed is not closed twice, nor left with one open inside", async () => {
    const head = `<table><tr>\n${[1, 2, 3].map((n) => `<td><b>${n}</b></td>\n`).join("")}`;
    const tail = "\n</tr></table>\n";
    await user.open("cells.html", `${head}<td${CURSOR}${tail}`);
    // The language's server, which closes the tag, may still be starting.
    await until("the closing tag", async () => {
      await user.press(">");
      await user.page.waitForTimeout(1500);
      if ((await user.save()) === `${head}<td></td>${tail}`) return true;
      await user.press("Backspace");
      return false;
    });
    await user.offered();
    await user.press("Tab");
    assert.match(between(await user.save(), `${head}<td>`, `</td>${tail}`), /^<b>[^<>]+<\/b>$/);
  });

  scenario("a member's name comes from the language's own server", async () => {
    // Midfill reads nothing in node_modules, and no model would guess this name.
    workbench.write("node_modules/shop/index.d.ts", "export declare const cart: { quuxTally: number };\n");
    const head = 'import { cart } from "shop";\n\nconst total = cart';
    await user.open("member.ts", `${head}${CURSOR}\n`);
    await until("the member", async () => {
      await user.press(".");
      await user.page.waitForTimeout(3000);
      if ((await user.seesGhost()) && (await user.screen()).includes("cart.quuxTally")) return true;
      await user.press("Backspace", "Backspace", "t");
      return false;
    });
    await user.press("Tab");
    assert.match(await user.save(), /cart\.quuxTally/);
  });

  scenario("an import comes with its suggestion, and goes with one undo", async () => {
    const line = "settings = json.loads(text)\n";
    const reader = (name: string) => `def read_${name}(text):\n    ${line}    return settings\n\n\n`;
    await user.open("readers.py", `import json\n\n\n${["a", "b", "c"].map(reader).join("")}${CURSOR}`);
    const [head, tail] = ["import os\n\n\ndef read_d(text):\n    settings ", "\n    return settings\n"];
    await user.open("imports.py", head + CURSOR + tail);
    await user.press("=");
    const offered = await user.offered();
    assert.match(offered, /= json\./);
    await user.press("Tab");
    await until("the import", async () => (await user.screen()).includes("import json\n"));
    assert.equal((await user.save()).replace("import json\n", ""), offered);
    await user.press("Control+z");
    assert.equal(await user.save(), `${head}=${tail}`);
  });
}
