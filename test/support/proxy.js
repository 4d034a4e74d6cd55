import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';

const FAULTS = {
  reset: (response) => response.destroy(),
  hang() {},
  html: (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>Sign in to the Wi-Fi</html>'),
  502: (response) => response.writeHead(502, { 'content-type': 'text/html' }).end('<html>Bad gateway</html>'),
  500: (response) => response.writeHead(500).end('Internal Server Error'),
  429: (response) => response.writeHead(429, { 'retry-after': '1' }).end('{"error":{"message":"slow down"}}'),
};

/**
 * A reverse proxy in front of a test server, which stands in for it: pass it as a world's `server`.
 * Set `fault` to a function of `{method, path, body}` that returns nothing, a key of FAULTS, a function
 * that answers by itself, or 'lose-reply', which lets the server act first. A tunnel's method is UPGRADE.
 */
export async function startProxy(target) {
  const { host, hostname, port } = new URL(target.url);
  const sockets = new Set();
  const tunnels = new Set();
  /** A page that came through the proxy is the server's own. */
  const headersFor = ({ headers }) => ({
    ...headers,
    host,
    ...(headers.origin === proxy.url && { origin: target.url }),
  });

  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => Buffer.alloc(0));
    const seen = { method: request.method, path: request.url, body: body.toString(), headers: request.headers };
    proxy.requests.push(seen);
    const fault = proxy.fault?.(seen);
    if (fault && fault !== 'lose-reply') return (FAULTS[fault] ?? fault)(response);
    const options = {
      hostname,
      port,
      method: request.method,
      path: request.url,
      headers: headersFor(request),
      agent: false,
    };
    const upstream = httpRequest(options, (reply) => {
      if (fault) return response.destroy();
      reply.on('error', () => response.destroy()).pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    upstream.on('error', () => response.destroy()).end(body);
    response.on('close', () => upstream.destroy());
  });
  server.requestTimeout = 0;
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  server.on('upgrade', (request, socket) => {
    if (proxy.fault?.({ method: 'UPGRADE', path: request.url, body: '' })) return socket.destroy();
    const upstream = connect(port, hostname);
    const headers = Object.entries(headersFor(request)).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${request.url} HTTP/1.1\r\n${headers.join('')}\r\n`);
    const pair = [socket, upstream];
    for (const end of pair)
      end.on('error', () => {}).on('close', () => (tunnels.delete(pair), pair.forEach((one) => one.destroy())));
    socket.pipe(upstream).pipe(socket);
    tunnels.add(pair);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const proxy = {
    ...target,
    url: `http://127.0.0.1:${server.address().port}`,
    /** The server itself, for a test's own requests, which no fault should touch. */
    direct: target,
    requests: [],
    fault: undefined,
    /** Breaks every open connection. */
    cut: () => sockets.forEach((socket) => socket.destroy()),
    /** Leaves the open tunnels open and passes nothing on, as a dead link does. */
    freezeTunnels: () => tunnels.forEach((pair) => pair.forEach((end) => end.unpipe())),
    close() {
      proxy.cut();
      server.close();
    },
  };
  return proxy;
}
