import { webSession } from './web.js';

/** Words that set off the test policy wherever they stand in a call's arguments, a prompt or a result. */
export const MARKS = {
  deny: 'call-to-deny',
  ask: 'call-to-ask',
  denyPrompt: 'prompt-to-deny',
  askPrompt: 'prompt-to-ask',
  denyResult: 'result-to-deny',
};
export const DENY_REASON = 'The test policy forbids this.';
export const ASK_REASON = 'The test policy wants a second look.';

export const RULES = [
  { on: 'call', pattern: MARKS.deny, action: 'deny', reason: DENY_REASON },
  { on: 'call', pattern: MARKS.ask, action: 'ask', reason: ASK_REASON },
  { on: 'prompt', pattern: MARKS.denyPrompt, action: 'deny', reason: DENY_REASON },
  { on: 'prompt', pattern: MARKS.askPrompt, action: 'ask', reason: ASK_REASON },
  { on: 'result', pattern: MARKS.denyResult, action: 'deny', reason: DENY_REASON },
];

const holds = (map, word) => `${map}.exists(key, type(${map}[key]) == string && ${map}[key].contains("${word}"))`;
const CEL_CONDITIONS = {
  call: (word) => `event.type == "tool_call" && ${holds('event.data.arguments', word)}`,
  prompt: (word) =>
    `event.type == "request" && (type(event.data) == string ? event.data : event.data.user_content).contains("${word}")`,
  result: (word) => `event.type == "tool_result" && ${holds('event.data', word)}`,
};

/** Installs one of Omnigent's stock policies on a session. */
export function addStockPolicy(server, sessionId, handler, factory_params) {
  const policy = {
    name: handler.replaceAll('.', '_'),
    type: 'python',
    handler: `omnigent.policies.builtins.${handler}`,
    factory_params,
  };
  return webSession(server, sessionId).call('POST', '/policies', policy);
}

/** Puts a session under the test policy, in the way of the server under test. */
export async function govern(server, sessionId) {
  // The built-in server has these rules in its file from the start.
  if (server.kind === 'built-in') return;
  const branches = RULES.map(
    ({ on, pattern, action, reason }) =>
      `${CEL_CONDITIONS[on](pattern)} ? ${JSON.stringify({ result: action.toUpperCase(), reason })} : `,
  );
  await addStockPolicy(server, sessionId, 'cel.cel_policy', {
    expression: `${branches.join('')}{"result": "ALLOW", "reason": ""}`,
  });
}
