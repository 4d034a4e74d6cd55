// The approval mode and the model among qwen's options.
import type { Surroundings } from '../../base/environment.ts';
import { isApprovalMode, type ApprovalMode } from '../../core/modes.ts';
import { offeredModels } from '../models.ts';
import { optionsOf, withoutOption } from './args.ts';

export function modeIn(args: string[]): ApprovalMode | undefined {
  if (optionsOf(args).some(({ names, value }) => names.includes('yolo') && value !== 'false')) return 'yolo';
  const named = withoutOption('approval-mode', args).value?.replace('_', '-');
  return isApprovalMode(named) ? named : undefined;
}

/** With no `mode`, qwen's settings decide. */
export function withMode(args: string[], mode: ApprovalMode | undefined): string[] {
  if (modeIn(args) === mode) return args;
  const others = optionsOf(args).flatMap(({ names, words }) => {
    // A cluster such as -yd keeps its other letters.
    if (names.length > 1) return [words[0]?.replace(/^(-\w*?)y/, '$1') ?? '', ...words.slice(1)];
    return names[0] === 'yolo' || names[0] === 'approval-mode' ? [] : words;
  });
  return mode ? [...others, `--approval-mode=${mode}`] : others;
}

/** A model that the settings list under another protocol than their own needs that one named too. */
export function withModel(args: string[], model: string, surroundings: Surroundings): string[] {
  const { value, rest } = withoutOption('model', args);
  if (value === model) return args;
  const protocol = /\((.+)\)$/.exec(offeredModels(surroundings).get(model)?.slice(model.length) ?? '')?.[1];
  const others = protocol ? [...withoutOption('auth-type', rest).rest, `--auth-type=${protocol}`] : rest;
  return [...others, `--model=${model}`];
}
