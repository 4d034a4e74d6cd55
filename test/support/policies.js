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

const holds = (map, word) =>
  `${map}.exists(key, type(${map}[key]) == string ? ${map}[key].contains("${word}") : false)`;
const CEL_PHASES = {
  tool_call: { on: 'call', holds: (word) => holds('event.data.arguments', word) },
  request: {
    on: 'prompt',
    holds: (word) => `(type(event.data) == string ? event.data : event.data.user_content).contains("${word}")`,
  },
  tool_result: { on: 'result', holds: (word) => holds('event.data', word) },
};
const CEL_ALLOW = '{"result": "ALLOW", "reason": ""}';

/**
 * Only `?:`, never `&&`. Omnigent's CEL evaluates both sides of `&&`, and the errors of the side
 * that does not apply nest until they take gigabytes and hang the server.
 */
function celExpression() {
  const phases = Object.entries(CEL_PHASES).map(([type, { on, holds }]) => {
    const branches = RULES.filter((rule) => rule.on === on).map(
      ({ pattern, action, reason }) =>
        `${holds(pattern)} ? ${JSON.stringify({ result: action.toUpperCase(), reason })} : `,
    );
    return `event.type == "${type}" ? (${branches.join('')}${CEL_ALLOW}) : `;
  });
  return `${phases.join('')}${CEL_ALLOW}`;
}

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
  await addStockPolicy(server, sessionId, 'cel.cel_policy', { expression: celExpression() });
}
