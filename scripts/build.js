import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
rmSync(`${root}dist`, { recursive: true, force: true });

// One bundle loads in less than half the time of the loose libraries. Every chunk stays in dist/
// itself, because code finds its sibling programs relative to its own file.
await build({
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
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});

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
