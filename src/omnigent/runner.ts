import { randomUUID } from 'node:crypto';
import { messageOf } from '../base/failure.ts';
import { parseJson } from '../base/files.ts';
import { listReply, NOT_FOUND, refusal, type Call, type Reply } from '../wire/reply.ts';
import { RunnerEvent, type RequestFrame, type ServerFrame } from '../wire/tunnel.ts';
import type { Send } from './tunnel.ts';

const HEARTBEAT_MS = 15_000;
const HEARTBEAT = 'data: {"type":"session.heartbeat"}\n\n';
const STRANGER =
  'This qwen serves only the session that omni-qwen started it for. Side chats and forks need a qwen of their own.';

const NO_ATTACHMENTS = 'omni-qwen takes no attachments. Put the file in the workspace, and name it with @path.';

/** What the web can do to the session. None of these may wait for the server, which is waiting for us. */
export interface WebActions {
  isRunning(): boolean;
  /** Returns why the message was refused, if it was. */
  message(id: string, text: string): string | undefined;
  interrupt(): void;
  declined(): void;
  policyAsks(id: string, reason: string): void;
  stop(reason: 'stopped' | 'deleted'): void;
  files(call: Call): Promise<Reply>;
}

const DONE: Reply = { status: 204 };

/** Answers the server's requests to its runner. Only those that name our session have any effect. */
export class Runner {
  private readonly streams = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly sessionId: string,
    private readonly actions: WebActions,
  ) {}

  handle(frame: ServerFrame, send: Send): void {
    if (frame.kind === 'request') void this.respond(frame, send);
    else if (frame.kind === 'request.cancel') this.endStream(frame.id);
    else if (frame.kind === 'ws.open')
      send({ kind: 'ws.close', ch_id: frame.ch_id, code: 4404, reason: 'no terminal' });
  }

  endStreams(): void {
    for (const id of this.streams.keys()) this.endStream(id);
  }

  private async respond(request: RequestFrame, send: Send): Promise<void> {
    const { id } = request;
    const [, sessionId, route = ''] = /^\/v1\/sessions(?:\/(?:conv_)?([^/]+)(.*))?$/s.exec(request.path) ?? [];
    const write = (body: string) => send({ kind: 'response.body', id, body });

    if (request.method === 'GET' && route === '/stream') {
      send({ kind: 'response.head', id, status: 200, headers: [['content-type', 'text/event-stream']] });
      write(HEARTBEAT);
      this.streams.set(id, setInterval(write, HEARTBEAT_MS, HEARTBEAT));
      return;
    }
    let reply: Reply;
    try {
      reply = sessionId ? await this.route(request, route, sessionId === this.sessionId) : this.routeOther(request);
    } catch (error) {
      reply = refusal(500, 'runner_error', messageOf(error));
    }
    const { status, body, download } = reply;
    send({ kind: 'response.head', id, status, headers: download?.headers ?? [['content-type', 'application/json']] });
    if (body) write(JSON.stringify(body));
    for await (const chunk of download?.chunks ?? [])
      send({ kind: 'response.body', id, body: Buffer.from(chunk).toString('base64'), encoding: 'base64' });
    send({ kind: 'response.end', id });
  }

  private routeOther({ method, path }: RequestFrame): Reply {
    return method === 'POST' && path === '/v1/sessions' ? { status: 201, body: {} } : NOT_FOUND;
  }

  private route(request: RequestFrame, route: string, isOurs: boolean): Reply | Promise<Reply> {
    const body = Buffer.from(request.body ?? '', request.encoding ?? 'utf-8').toString();
    const call = { method: request.method, route, query: new URLSearchParams(request.query_string ?? ''), body };
    if (isOurs && route.startsWith('/resources/environments')) return this.actions.files(call);
    switch (`${request.method} ${route}`) {
      case 'GET ':
        return { status: 200, body: { status: isOurs && this.actions.isRunning() ? 'running' : 'idle' } };
      case 'DELETE ':
        if (isOurs) this.actions.stop('deleted');
        return { status: 200, body: {} };
      case 'POST /resources/terminals':
        return isOurs ? { status: 200, body: {} } : refusal(409, 'other_session', STRANGER);
      case 'GET /resources':
      case 'GET /resources/terminals':
        return listReply([]);
      case 'POST /events': {
        const event = parseJson(RunnerEvent, body);
        if (!event) return refusal(400, 'invalid_input', 'The body is not an event.');
        if (isOurs) return this.act(event);
        return event.type === 'message' ? refusal(409, 'other_session', STRANGER) : DONE;
      }
      default:
        return NOT_FOUND;
    }
  }

  private act(event: RunnerEvent): Reply {
    switch (event.type) {
      case 'message': {
        if (event.content?.some(({ text }) => text === undefined))
          return refusal(400, 'message_refused', NO_ATTACHMENTS);
        const text = (event.content ?? []).flatMap((block) => block.text ?? []).join('\n\n');
        const refused = this.actions.message(event.pending_id ?? event.stable_id ?? randomUUID(), text);
        return refused ? refusal(400, 'message_refused', refused) : { status: 202, body: {} };
      }
      case 'interrupt':
        this.actions.interrupt();
        break;
      case 'approval':
        if (event.data?.action === 'decline') this.actions.declined();
        break;
      case 'cost_approval_popup':
        if (event.elicitation_id && event.message) this.actions.policyAsks(event.elicitation_id, event.message);
        break;
      case 'stop_session':
        this.actions.stop('stopped');
        break;
      case 'model_change':
        return refusal(400, 'not_supported', 'Send /model with the name as a message.');
    }
    return DONE;
  }

  private endStream(id: string): void {
    clearInterval(this.streams.get(id));
    this.streams.delete(id);
  }
}
