import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as httpRequest } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';

const HOST = 'omnigent.test';
const PREFIX = '/team/agents';

/**
 * A company's network: `target` behind TLS from a private CA, under a path prefix and a made-up name,
 * which only the forward proxy at `proxy` knows. The proxy connects to nothing else.
 */
export async function startGateway(target, folder) {
  const [key, ca] = ['gateway.key', 'gateway.pem'].map((name) => join(folder, name));
  const subject = ['-subj', `/CN=${HOST}`, '-addext', `subjectAltName=DNS:${HOST}`];
  await execa('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', ca, ...subject]);
  const { host, hostname, port } = new URL(target.url);
  const sockets = new Set();
  const pathOf = ({ url }) => (url.startsWith(`${PREFIX}/`) ? url.slice(PREFIX.length) : '/v1/outside-the-prefix');

  const front = createTlsServer({ key: readFileSync(key), cert: readFileSync(ca) }, (request, response) => {
    const options = { hostname, port, method: request.method, path: pathOf(request), agent: false };
    const upstream = httpRequest({ ...options, headers: { ...request.headers, host } }, (reply) =>
      reply.on('error', () => response.destroy()).pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(upstream.on('error', () => response.destroy()));
  });
  front.on('upgrade', (request, socket) => {
    gateway.tunnels.push(request.url);
    const upstream = connect(port, hostname);
    const headers = Object.entries({ ...request.headers, host }).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${pathOf(request)} HTTP/1.1\r\n${headers.join('')}\r\n`);
    for (const end of [socket, upstream]) sockets.add(end.on('error', () => {}));
    socket.pipe(upstream).pipe(socket);
  });

  const proxy = createServer().on('connect', (request, socket) => {
    sockets.add(socket.on('error', () => {}));
    gateway.connects.push({ to: request.url, headers: request.headers });
    if (request.url !== `${HOST}:443`) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    front.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');

  const gateway = {
    url: `https://${HOST}${PREFIX}`,
    proxy: `http://127.0.0.1:${proxy.address().port}`,
    ca,
    connects: [],
    tunnels: [],
    close() {
      for (const socket of sockets) socket.destroy();
      proxy.close();
    },
  };
  return gateway;
}
