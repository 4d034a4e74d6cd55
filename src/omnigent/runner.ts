import { randomUUID } from 'node:crypto';
import { parseJson } from '../base/files.ts';
import { listReply, NOT_FOUND, refusal, type Call, type Reply } from '../wire/reply.ts';
import { NewTerminal, QWEN_TERMINAL, terminalResource, type TerminalPanel } from '../wire/terminal.ts';
import { RunnerEvent, splitPath, type ContentBlock, type RequestFrame, type ServerFrame } from '../wire/tunnel.ts';
import { Channels } from './channels.ts';
import type { Link } from './link.ts';
import { Responses } from './responses.ts';

const STRANGER =
  'This qwen serves only the session that omni-qwen started it for. Side chats and forks need a qwen of their own, ' +
  "and a sub-agent's page is only for reading.";

/** What the web can do to the session. None of these may wait for the server, which is waiting for us. */
export interface WebActions {
  isRunning(): boolean;
  /** Resolves to why the message was refused, if it was. */
  message(id: string, content: ContentBlock[]): Promise<string | undefined>;
  interrupt(): void;
  declined(): void;
  policyAsks(id: string, reason: string): void;
  stop(reason: 'stopped' | 'deleted'): void;
  files(call: Call): Promise<Reply>;
  terminals(): Promise<TerminalPanel>;
}

const DONE: Reply = { status: 204 };

/** Answers the server's requests to its runner. Only those that name our session have any effect. */
export class Runner {
  private readonly responses = new Responses();
  private readonly channels: Channels;

  constructor(
    private readonly sessionId: string,
    private readonly actions: WebActions,
  ) {
    this.channels = new Channels(sessionId, () => actions.terminals());
  }

  handle(frame: ServerFrame, link: Link): void {
    if (frame.kind === 'request') this.respond(frame, link);
    else if (frame.kind === 'request.cancel') this.responses.cancel(frame.id);
    else if (frame.kind !== 'ping') this.channels.handle(frame, link);
  }

  /** Tells the session's open pages. The event is dropped while the tunnel is down. */
  publish(event: object): void {
    this.responses.publish(this.sessionId, { ...event, session_id: this.sessionId });
  }

  disconnected(): void {
    this.responses.cancelAll();
    this.channels.closeAll();
  }

  private respond(request: RequestFrame, link: Link): void {
    const { sessionId, route } = splitPath(request.path);
    if (request.method === 'GET' && route === '/stream') return this.responses.stream(request.id, link, sessionId);
    void this.responses.reply(request.id, link, () =>
      sessionId ? this.route(request, route, sessionId === this.sessionId) : this.routeOther(request),
    );
  }

  private routeOther({ method, path }: RequestFrame): Reply {
    return method === 'POST' && path === '/v1/sessions' ? { status: 201, body: {} } : NOT_FOUND;
  }

  private async routeTerminals(call: Call): Promise<Reply> {
    // The server asks for qwen's terminal before every message, so that answer loads nothing.
    if (call.method === 'POST' && parseJson(NewTerminal, call.body)?.terminal === QWEN_TERMINAL.name)
      return { status: 200, body: terminalResource(this.sessionId, QWEN_TERMINAL) };
    return (await this.actions.terminals()).answer(call);
  }

  private route(request: RequestFrame, route: string, isOurs: boolean): Reply | Promise<Reply> {
    const body = Buffer.from(request.body ?? '', request.encoding ?? 'utf-8').toString();
    const call = { method: request.method, route, query: new URLSearchParams(request.query_string ?? ''), body };
    if (isOurs && route.startsWith('/resources/environments')) return this.actions.files(call);
    if (isOurs && /^\/resources($|\/terminals($|\/))/.test(route)) return this.routeTerminals(call);
    switch (`${request.method} ${route}`) {
      case 'GET ':
        return { status: 200, body: { status: isOurs && this.actions.isRunning() ? 'running' : 'idle' } };
      case 'DELETE ':
        if (isOurs) this.actions.stop('deleted');
        return { status: 200, body: {} };
      case 'POST /resources/terminals':
        return refusal(409, 'other_session', STRANGER);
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

  private async act(event: RunnerEvent): Promise<Reply> {
    switch (event.type) {
      case 'message': {
        const id = event.pending_id ?? event.stable_id ?? randomUUID();
        const refused = await this.actions.message(id, event.content ?? []);
        return refused ? refusal(400, 'message_refused', refused) : { status: 202, body: {} };
      }
      case 'compact': {
        const refused = await this.actions.message(randomUUID(), [{ type: 'input_text', text: '/compress' }]);
        return refused ? refusal(400, 'message_refused', refused) : { status: 200, body: {} };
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
}
