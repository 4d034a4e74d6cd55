import type { Surroundings } from '../base/environment.ts';
import { qwenProgram } from '../lifecycle/start/programs.ts';
import { skillsOf } from '../qwen/skills.ts';
import { commandsOf } from '../qwen/slash-commands.ts';
import type { SlashWords } from '../wire/host-frames.ts';

export async function slashWordsIn(surroundings: Surroundings): Promise<SlashWords> {
  const program = await qwenProgram(surroundings);
  return { skills: skillsOf(program, surroundings), commands: commandsOf(surroundings) };
}
