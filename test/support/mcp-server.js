// An MCP server on standard input and output, with one tool, `append`, which adds a line to a file.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const APPEND = {
  name: 'append',
  description: 'Adds a line to a file.',
  inputSchema: { type: 'object', properties: { file: { type: 'string' } }, required: ['file'] },
};

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'notes', version: '1.0.0' },
  }),
  ping: () => ({}),
  'tools/list': () => ({ tools: [APPEND] }),
  'tools/call'({ arguments: { file } }) {
    appendFileSync(file, 'x\n');
    return { content: [{ type: 'text', text: 'Appended.' }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = Object.hasOwn(METHODS, method)
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: `There is no method ${method}.` } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
