import * as z from 'zod';
import { JsonFile } from '../../base/files.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import { PATCHES, type GuardReport } from '../inside/contract.ts';
import { launchFiles } from '../launch-files.ts';

const Report: z.ZodType<GuardReport> = z.object({
  pid: z.number(),
  root: z.string(),
  patches: z.array(z.enum(PATCHES)),
});

/** What the guard in the launch's latest qwen process says of itself. Undefined if none has been loaded. */
export const guardReport = (bridge: Bridge) => new JsonFile(launchFiles(bridge).report, Report).read();
