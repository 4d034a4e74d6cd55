// npm runs this after an install in a clone, before a pack, and for an install from a git URL.
import { changedAt, fail, installDependencies } from './dependencies.js';

const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: isFromGit } = process.env;

// Without the flag, npm links the global command to its temporary clone, and then deletes the clone.
if (isFromGit && npm_config_global === 'true' && npm_config_install_links !== 'true') {
  fail('To install omni-qwen globally from a git URL, add --install-links to the npm command.');
}
// A global install leaves out the dev dependencies, which the build needs.
if (!changedAt('node_modules/esbuild')) installDependencies();
await import('./build.js');
