import { randomUUID } from 'node:crypto';
import { asFailure } from '../../base/failure.ts';
import { parseJson } from '../../base/files.ts';
import type { Command, CommandResult } from '../../core/commands.ts';
import type { CallCard } from '../../wire/cards.ts';
import type { SlashWords } from '../../wire/host-frames.ts';
import type { Delivery } from '../../core/values.ts';
import { listReply, NOT_FOUND, refusal, type Call, type Reply } from '../../wire/reply.ts';
import { RUNNER_ENDED, RunnerEvent, type ContentBlock } from '../../wire/runner-events.ts';
import { splitPath, type RequestFrame, type ServerFrame } from '../../wire/runner-frames.ts';
import { NewTerminal, QWEN_TERMINAL, terminalResource, type TerminalPanel } from '../../wire/terminal.ts';
import { Channels } from './channels.ts';
import { Responses } from './responses.ts';
import type { RunnerLink } from './runner-tunnel.ts';

const STRANGER =
  "This qwen serves only its own session and that session's side chats. A sub-agent's page is only for reading.";

export interface WebMessage {
  id: string;
  content: ContentBlock[];
  delivery?: Delivery;
}

/** What the web can do to the session. None of these may wait for the server, which is waiting for us. */
export interface WebActions {
  isRunning(): boolean;
  isEnding(): boolean;
  rename(title: string): void;
  sideChats: { has(id: string): Promise<boolean>; perform(id: string, command: Command): Promise<CommandResult> };
  /** Whether a message with this id was queued, also one that has run since. */
  hasTaken(inputId: string): boolean;
  /** Resolves to why the message was refused, if it was. */
  message(message: WebMessage): Promise<string | undefined>;
  perform(command: Command): Promise<CommandResult>;
  /** `isStop` is false where it may be a part of a Reject. */
  interrupt(isStop: boolean): void;
  declined(): void;
  policyAsks(id: string, reason: string): void;
  /** The call that the policy's question of this id is about. */
  describeCall(id: string): CallCard | undefined;
  linkUsed(): void;
  slashWords(): Promise<SlashWords>;
  stop(reason: 'stopped' | 'deleted'): void;
  files(call: Call): Promise<Reply>;
  terminals(): Promise<TerminalPanel>;
}

const NOT_WAITING = 'That message no longer waits.';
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

  handle(frame: ServerFrame, link: RunnerLink): void {
    if (frame.kind === 'request') this.respond(frame, link);
    else if (frame.kind === 'request.cancel') this.responses.cancel(frame.id);
    else this.channels.handle(frame, link);
  }

  /** Tells the session's open pages. The event is dropped while the tunnel is down. */
  publish(event: object): void {
    this.responses.publish(this.sessionId, { ...event, session_id: this.sessionId });
  }

  disconnected(): void {
    this.responses.cancelAll();
    this.channels.closeAll();
  }

  private respond(request: RequestFrame, link: RunnerLink): void {
    const { sessionId, route } = splitPath(request.path);
    if (request.method === 'GET' && route === '/stream') {
      this.responses.stream(request.id, link, sessionId);
      // Omnigent shows a session with a host as starting up until its runner says that the terminal is there.
      if (sessionId === this.sessionId) this.publish({ type: 'session.terminal_pending', pending: false });
      return;
    }
    void this.responses.reply(request.id, link, () =>
      sessionId ? this.route(request, route, sessionId) : this.routeOther(request),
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

  private async route(request: RequestFrame, route: string, sessionId: string): Promise<Reply> {
    const isOurs = sessionId === this.sessionId;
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
        return (await this.actions.sideChats.has(sessionId))
          ? { status: 200, body: terminalResource(sessionId, QWEN_TERMINAL) }
          : refusal(409, 'other_session', STRANGER);
      case 'GET /skills':
        return isOurs ? { status: 200, body: await this.actions.slashWords() } : NOT_FOUND;
      case 'GET /resources':
      case 'GET /resources/terminals':
        return listReply([]);
      case 'POST /events': {
        const event = parseJson(RunnerEvent, body);
        if (!event) return refusal(400, 'invalid_input', 'The body is not an event.');
        if (isOurs) return this.act(event);
        return event.type === 'message' ? this.passToSideChat(sessionId, event) : DONE;
      }
      default:
        return NOT_FOUND;
    }
  }

  private async passToSideChat(id: string, { pending_id, content = [] }: RunnerEvent): Promise<Reply> {
    const { sideChats } = this.actions;
    if (!(await sideChats.has(id))) return refusal(409, 'other_session', STRANGER);
    if (content.some(({ text }) => text === undefined))
      return refusal(400, 'message_refused', "A side chat's first message cannot have attachments.");
    const text = content.map((block) => block.text).join('\n\n');
    await sideChats.perform(id, { type: 'send', input_id: pending_id ?? randomUUID(), text });
    return { status: 202, body: {} };
  }

  private async perform(command: Command, ifNotDone: string): Promise<Reply> {
    const result = await this.actions.perform(command);
    return result.done ? { status: 200, body: result } : refusal(409, 'conflict', ifNotDone);
  }

  private async act(event: RunnerEvent): Promise<Reply> {
    switch (event.type) {
      case 'message': {
        const id = event.pending_id ?? event.stable_id ?? randomUUID();
        if (event.needs_echo === false && this.actions.hasTaken(id)) return { status: 202, body: {} };
        // Omnigent's page holds a message until the turn is over, unless the person says "Send now", and marks that
        // in no way. Only its messages have a stable id.
        const delivery = event.delivery ?? (event.stable_id ? 'now' : 'queue');
        const refused = await this.actions.message({ id, content: event.content ?? [], delivery });
        if (!refused) return { status: 202, body: {} };
        return this.actions.isEnding()
          ? refusal(RUNNER_ENDED, 'session_ended', refused)
          : refusal(400, 'message_refused', refused);
      }
      case 'compact': {
        const refused = await this.actions.message({
          id: randomUUID(),
          content: [{ type: 'input_text', text: '/compress' }],
        });
        return refused ? refusal(400, 'message_refused', refused) : { status: 200, body: {} };
      }
      case 'send_now':
        return this.perform({ type: 'hasten', input_id: event.pending_id ?? '' }, NOT_WAITING);
      case 'cancel_input':
        if (!this.actions.hasTaken(event.pending_id ?? '')) return refusal(410, 'unknown_input', NOT_WAITING);
        return this.perform({ type: 'cancel', input_id: event.pending_id ?? '' }, NOT_WAITING);
      case 'revoke_grant':
        return this.perform({ type: 'revoke', grant_id: event.grant_id ?? '' }, 'There is no such grant.');
      case 'interrupt':
        this.actions.interrupt(event.is_stop === true);
        break;
      case 'approval':
        if (event.data?.action === 'decline') this.actions.declined();
        break;
      case 'cost_approval_popup':
        if (event.elicitation_id && event.message) this.actions.policyAsks(event.elicitation_id, event.message);
        break;
      case 'describe_call':
        return { status: 200, body: this.actions.describeCall(event.elicitation_id ?? '') };
      case 'title_change':
        if (event.title) this.actions.rename(event.title);
        break;
      case 'link_used':
        this.actions.linkUsed();
        break;
      case 'stop_session':
        this.actions.stop('stopped');
        break;
      case 'mode_change':
        return this.change({ type: 'mode', mode: event.mode ?? '' });
      case 'model_change':
        return this.change({ type: 'model', model: event.model ?? '' });
    }
    return DONE;
  }

  private async change(command: Command): Promise<Reply> {
    try {
      await this.actions.perform(command);
      return DONE;
    } catch (error) {
      const { code, message, hint } = asFailure(error);
      return refusal(code === 'usage' ? 400 : 409, code, `${message} ${hint}`);
    }
  }
}
