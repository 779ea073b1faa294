// Packages the extension, with the licence of everything that ends up in the bundle, and the server's wheel.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

const folders = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!licence) throw new Error(`${folder} has no licence file`);
  return `== ${folder.split("node_modules/").at(-1)} ==\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
});
writeFileSync("dist/THIRD_PARTY.txt", notices.join("\n"));
copyFileSync("../../LICENSE", "dist/LICENSE.txt");

/** One wheel for every system, with each one's kernel. MIDFILL_WHEEL names one that is built already. */
function buildWheel(work) {
  // In the clone's own build folder, setuptools would pack files that have since been deleted.
  const config = join(work, "setup.cfg");
  writeFileSync(config, `[build]\nbuild_base = ${join(work, "build")}\n[egg_info]\negg_base = ${work}\n`);
  const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
  execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", work, "../.."], {
    env: { ...process.env, MIDFILL_KERNELS: "all", DIST_EXTRA_CONFIG: config },
    stdio: "inherit",
  });
  return join(
    work,
    readdirSync(work).find((name) => name.endsWith(".whl")),
  );
}

const work = mkdtempSync(join(tmpdir(), "midfill-wheel-"));
try {
  const wheel = process.env.MIDFILL_WHEEL ?? buildWheel(work);
  const [, version] = /midfill-([^-]+)-py3-none-any\.whl$/.exec(wheel) ?? [];
  if (!version) throw new Error(`${wheel} is not a wheel for every system`);
  // As its build tag, so that the name tells an environment that it is out of date.
  const digest = createHash("sha256").update(readFileSync(wheel)).digest("hex").slice(0, 12);
  rmSync("dist/server", { recursive: true, force: true });
  mkdirSync("dist/server");
  copyFileSync(wheel, `dist/server/midfill-${version}-0${digest}-py3-none-any.whl`);
  for (const name of ["install.py", "pyproject.toml", "requirements.lock"]) {
    copyFileSync(`../../${name}`, `dist/server/${name}`);
  }
  // The version has one source, pyproject.toml.
  await createVSIX({
    version,
    updatePackageJson: false,
    gitTagVersion: false,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
    packagePath: "midfill.vsix",
  });
} finally {
  rmSync(work, { recursive: true });
}
