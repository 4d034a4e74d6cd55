import { dirname } from 'node:path';
import { watch } from 'chokidar';

/**
 * Calls `wake` when an entry of `folder` may have changed, until the returned function is called.
 * Notifications can be lost, so every caller keeps a slow timer behind this.
 */
export function watchFolder(folder: string, wake: () => void, onlyFile?: string): () => void {
  const watcher = watch(folder, {
    depth: 0,
    ignoreInitial: true,
    ignored: (path) => dirname(path) === folder && path !== onlyFile,
  });
  // `change` merges rapid appends; `raw` reports each.
  watcher.on('raw', wake).on('ready', wake).on('error', wake);
  return () => void watcher.close();
}
