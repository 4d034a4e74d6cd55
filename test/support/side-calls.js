// The model calls that qwen makes for itself, with its default settings.

/** Small and odd, so that a sum shows how many of them it holds. */
export const SIDE_USAGE = { input: 7, cached: 3, output: 1 };
export const SUGGESTION = 'run the tests';

const inSchema = (args) => ({ calls: [{ name: 'respond_in_schema', args }] });

/** Each kind, with words from its instructions and its answer. qwen records the usage of the agents only. */
const kindsWith = (suggestion) => [
  ['suggestion', /^\[SUGGESTION MODE:/, { say: JSON.stringify({ suggestion }) }],
  ['memory', /^You are now acting as the managed memory extraction/, { say: 'Nothing to remember.' }],
  ['memory', /^You are performing a managed memory dream/, { say: 'Nothing to consolidate.' }],
  ['memory', /^You are reviewing this conversation to extract reusable skills/, { say: 'No skill to keep.' }],
  ['recall', /^You are selecting memories/, inSchema({ selected_memories: [] })],
  ['title', /^Generate a concise(, sentence-case)? title/, inSchema({ title: 'Talk to a scripted model' })],
  ['label', /^Write a short summary label/, { say: 'Ran a call' }],
  ['recap', /^You generate session recaps/, { say: '<recap>You talked to a scripted model.</recap>' }],
];

/** The kind of side call that has these instructions or this prompt, and the step that answers it. */
export function sideCallOf(texts, suggestion = SUGGESTION) {
  const [side, , step] = kindsWith(suggestion).find(([, words]) => texts.some((text) => words.test(text))) ?? [];
  return side && { side, step: { ...step, usage: SIDE_USAGE } };
}
