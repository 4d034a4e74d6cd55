import * as z from 'zod';
import { ToolInput } from '../core/values.ts';

/** qwen calls MCP and other deferred tools through this one. */
const WRAPPER_TOOL = 'tool_call';
const WrappedCall = z.object({ name: z.string(), arguments: ToolInput.catch({}) });

/** A call as the model gave it, under the tool's real name. */
export function unwrapped(tool: string, input: ToolInput): { tool: string; input: ToolInput } {
  const wrapped = tool === WRAPPER_TOOL ? WrappedCall.safeParse(input).data : undefined;
  return wrapped ? { tool: wrapped.name, input: wrapped.arguments } : { tool, input };
}
