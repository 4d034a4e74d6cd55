// undici's main file also loads its fetch, mocks and caches, which would hold up every start of qwen.
import api from 'undici/lib/api/index.js';
import Dispatcher from 'undici/lib/dispatcher/dispatcher.js';

export { default as Agent } from 'undici/lib/dispatcher/agent.js';
export { default as EnvHttpProxyAgent } from 'undici/lib/dispatcher/env-http-proxy-agent.js';
export { default as Pool } from 'undici/lib/dispatcher/pool.js';

// As the main file does, to give each dispatcher `request` and `connect`.
Object.assign(Dispatcher.prototype, api);
