import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { setFlagsFromString } from 'node:v8';
import type { Dispatcher } from 'undici';
import { Failure, messageOf } from '../base/failure.ts';
import { isLoopback } from './address.ts';
import { Agent, EnvHttpProxyAgent, Pool } from './undici.ts';

const PROXY_TIMEOUT_MS = 20_000;

/** Lower case wins, as in curl and Python. */
const isSet = (name: string) => Boolean(process.env[name]?.trim());
const variable = (...names: string[]) => names.flatMap((name) => [name, name.toUpperCase()]).find(isSet);

function proxyFor(server: URL): string {
  const name = variable(server.protocol === 'https:' ? 'https_proxy' : 'http_proxy', 'all_proxy');
  if (!name || isLoopback(server)) return '';
  const value = process.env[name]?.trim() ?? '';
  const url = URL.parse(value.includes('://') ? value.replace(/^socks5h:/, 'socks5:') : `http://${value}`);
  if (url && /^(https?|socks5):$/.test(url.protocol)) return url.href;
  // The value may hold a password, so it is not repeated.
  throw new Failure('usage', `${name} is not a proxy's address.`, 'Give one such as http://proxy.example.com:3128.');
}

/** Node adds NODE_EXTRA_CA_CERTS by itself, but not to a list that it is given. */
function trustedCertificates(): string[] | undefined {
  if (!isSet('SSL_CERT_FILE')) return undefined;
  const read = (name: string) => {
    try {
      return readFileSync(process.env[name] ?? '', 'utf8');
    } catch (error) {
      throw new Failure('bad_file', `${name} cannot be read (${messageOf(error)}).`, 'Correct it or unset it.');
    }
  };
  return [...rootCertificates, ...['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS'].filter(isSet).map(read)];
}

/** The way to a server, by the environment's proxy and certificate settings. */
export function dispatcherFor(server: URL): Dispatcher {
  // undici parses HTTP in WebAssembly. Optimising that costs a process 10 MB, and more time than it ever saves.
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  const proxy = proxyFor(server);
  const tls = { ca: server.protocol === 'https:' || proxy.startsWith('https:') ? trustedCertificates() : undefined };
  if (!proxy) return new Agent({ connect: tls });
  return new EnvHttpProxyAgent({
    httpProxy: proxy,
    httpsProxy: proxy,
    noProxy: process.env[variable('no_proxy') ?? 'no_proxy'],
    connect: tls,
    requestTls: tls,
    proxyTls: tls,
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: PROXY_TIMEOUT_MS }),
  });
}
