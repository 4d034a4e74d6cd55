import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
rmSync(`${root}dist`, { recursive: true, force: true });

// One bundle loads in less than half the time of the loose libraries. Every chunk stays in dist/
// itself, because code finds its sibling programs relative to its own file.
const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: { cli: 'src/cli/main.ts', daemon: 'src/daemon/main.ts', server: 'src/server/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: ['libsql', 'sharp'],
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  loader: { '.sh': 'text', '.conf': 'text' },
  logLevel: 'warning',
  write: false,
});

// Node starts a CommonJS program much sooner, but esbuild splits only ES modules. So each chunk is converted.
mkdirSync(`${root}dist`);
writeFileSync(`${root}dist/package.json`, '{"type":"commonjs"}\n');
for (const { path, text } of outputFiles) {
  const { code } = await transform(text, {
    format: 'cjs',
    banner: '"use strict";',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname' },
    minifyWhitespace: true,
  });
  writeFileSync(path, code);
}

await build({
  absWorkingDir: root,
  entryPoints: { app: 'src/server/page/main.tsx', index: 'src/server/page/index.html' },
  outdir: 'dist/page',
  bundle: true,
  format: 'esm',
  target: ['chrome116', 'firefox124', 'safari17.4'],
  minify: true,
  loader: { '.html': 'copy' },
  logLevel: 'warning',
});
